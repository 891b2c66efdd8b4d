#include "api/random.h"

#include <stdlib.h>

const object_type random_type = {"mn.Random", "meniscus.random", free, NULL};

mn_random *check_random(lua_State *L, int index) {
    return check_object(L, index, &random_type);
}
