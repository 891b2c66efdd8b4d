#include <meniscus/layout.h>

#include "api/tensor.h"
#include "modules.h"
#include "progress.h"

static int layout_embed(lua_State *L) {
    check_options(L, 2, (const char *const[]){"neighbours", "seed", NULL});
    const mn_layout_options options = {.neighbours = option_int(L, 2, "neighbours", 0),
                                       .seed = option_int(L, 2, "seed", 1)};
    const mn_tensor *points = check_tensor(L, 1);
    mn_tensor **plane = push_tensor(L);
    progress shown;
    progress_begin(L, &shown, "Laying out the map");
    mn_error error;
    const int status = mn_layout_embed(points, options, plane, &shown.task, &error);
    progress_end(&shown);
    return finish_object(L, status, &error);
}

int open_layout(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"embed", layout_embed}, {0}};
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
