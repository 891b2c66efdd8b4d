#include "binding.h"
#include "host/sentencepiece_shim.h"
#include "modules.h"

static const object_type pieces_type = {"mn.host.Pieces", "meniscus.host.sentencepiece",
                                        sentencepiece_free, NULL};

static int pieces_open(lua_State *L) {
    const char *path = check_text(L, 1);
    void **model = push_object(L, &pieces_type);
    *model = sentencepiece_load(path);
    return *model ? 1 : luaL_error(L, "cannot read %s as a SentencePiece model", path);
}

static int pieces_encode(lua_State *L) {
    const char *text = check_text(L, 2);
    const long long count = sentencepiece_encode(check_object(L, 1, &pieces_type), text, NULL, 0);
    int *tokens = push_scratch(L, count < 0 ? 0 : count, sizeof *tokens);
    if (count < 0 ||
        sentencepiece_encode(check_object(L, 1, &pieces_type), text, tokens, count) < 0) {
        return luaL_error(L, "SentencePiece could not split the text");
    }
    lua_newtable(L);
    for (long long i = 0; i < count; i++) {
        lua_pushinteger(L, tokens[i]);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

static int pieces_token(lua_State *L) {
    const char *piece = check_text(L, 2);
    lua_pushinteger(L, sentencepiece_token(check_object(L, 1, &pieces_type), piece));
    return 1;
}

int open_sentencepiece(lua_State *L) {
    static const luaL_Reg METHODS[] = {{"encode", pieces_encode}, {"token", pieces_token}, {0}};
    static const luaL_Reg FUNCTIONS[] = {{"open", pieces_open}, {0}};
    define_type(L, &pieces_type, METHODS);
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
