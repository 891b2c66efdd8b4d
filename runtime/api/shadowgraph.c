#include <meniscus/shadowgraph.h>
#include <stddef.h>

#include "api/image.h"
#include "api/random.h"
#include "base/memory.h"
#include "modules.h"

#define FIELD(name) \
    { #name, offsetof(mn_shadowgraph_scene, name) }
static const struct {
    const char *key;
    size_t offset;
} FIELDS[] = {
    FIELD(nozzle_x),  FIELD(nozzle_y),     FIELD(nozzle_radius), FIELD(orifice_radius),
    FIELD(length),    FIELD(tilt),         FIELD(head_radius),   FIELD(ligament_radius),
    FIELD(ripple),    FIELD(ripple_phase), FIELD(exit_gap),      FIELD(middle_gap),
    FIELD(front_gap), FIELD(middle),       FIELD(exit_necking),  FIELD(front_necking),
    FIELD(light),     FIELD(slope_x),      FIELD(slope_y),       FIELD(vignette),
    FIELD(blur),      FIELD(noise),        FIELD(shade),         FIELD(shade_x),
    FIELD(shade_y),   FIELD(shade_radius),
};

static int shadowgraph_draw(lua_State *L) {
    const char *keys[MN_COUNT(FIELDS) + 3] = {"width", "height"};
    for (int i = 0; i < MN_COUNT(FIELDS); i++) {
        keys[i + 2] = FIELDS[i].key;
    }
    check_options(L, 1, keys);
    mn_shadowgraph_scene scene = {.width = option_int(L, 1, "width", 0),
                                  .height = option_int(L, 1, "height", 0)};
    for (int i = 0; i < MN_COUNT(FIELDS); i++) {
        *(float *)((char *)&scene + FIELDS[i].offset) =
            (float)option_number(L, 1, FIELDS[i].key, 0);
    }
    mn_random *random = check_random(L, 2);
    mn_error error;
    return finish_object(L, mn_shadowgraph_draw(&scene, random, push_image(L), &error), &error);
}

int open_shadowgraph(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"draw", shadowgraph_draw}, {0}};
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
