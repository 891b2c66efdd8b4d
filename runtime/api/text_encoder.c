#include "api/tensor.h"
#include "encoder/text.h"
#include "modules.h"
#include "progress.h"

static void free_tower(void *encoder) {
    mn_text_encoder_free(encoder);
}

/* It loads later and out of the collector's sight, so it weighs as much as a loaded one. */
static long long tower_bytes(MN_UNUSED const void *encoder) {
    return 256LL << 20;
}

static const object_type tower_type = {"mn.native.TextTower", "meniscus.native.text_encoder",
                                       free_tower, tower_bytes};

static int tower_open(lua_State *L) {
    mn_error error;
    int precision = 0;
    check_status(L, mn_precision_from_name(check_text(L, 2), &precision, &error), &error);
    const mn_encoder_options options = {.name = check_text(L, 1), .precision = precision};
    mn_text_encoder **tower = (mn_text_encoder **)push_object(L, &tower_type);
    return finish_object(L, mn_text_encoder_open(options, tower, &error), &error);
}

static int tower_facts(lua_State *L) {
    const mn_text_encoder *tower = check_object(L, 1, &tower_type);
    const mn_checkpoint *checkpoint = tower->checkpoint;
    lua_newtable(L);
    set_text(L, "name", checkpoint->name);
    set_text(L, "type", checkpoint->kind->type);
    set_text(L, "weights", checkpoint->weights);
    set_text(L, "precision", checkpoint->source.arithmetic.name);
    set_integer(L, "width", checkpoint->source.outline.shape.width);
    set_integer(L, "longest", checkpoint->source.outline.shape.tokens);
    set_number(L, "scale", tower->logit_scale);
    set_number(L, "bias", tower->logit_bias);
    return 1;
}

static long long integer_at(lua_State *L, int list, lua_Integer position) {
    int is_integer = 0;
    lua_rawgeti(L, list, position);
    const lua_Integer value = lua_tointegerx(L, -1, &is_integer);
    if (!is_integer || value < 0) {
        luaL_error(L, "tokens and their spans must be whole numbers, 0 or more");
    }
    lua_pop(L, 1);
    return value;
}

/* The tokens go into scratch memory, which the table at `keeper` keeps alive. */
static mn_sentence read_sentence(lua_State *L, int keeper, lua_Integer position) {
    luaL_argexpected(L, lua_rawgeti(L, 2, position) == LUA_TTABLE, 2, "list of lists of tokens");
    const int list = lua_gettop(L);
    const long long count = (long long)lua_rawlen(L, list);
    long long *tokens = push_scratch(L, count, sizeof *tokens);
    for (long long i = 0; i < count; i++) {
        tokens[i] = integer_at(L, list, i + 1);
    }
    lua_rawseti(L, keeper, position);
    lua_pop(L, 1);
    return (mn_sentence){tokens, count, integer_at(L, 3, position) - 1, integer_at(L, 4, position)};
}

static int tower_embed(lua_State *L) {
    for (int i = 2; i <= 4; i++) {
        luaL_checktype(L, i, LUA_TTABLE);
    }
    const long long count = (long long)lua_rawlen(L, 2);
    mn_sentence *sentences = push_scratch(L, count, sizeof *sentences);
    lua_newtable(L);
    for (long long i = 0; i < count; i++) {
        sentences[i] = read_sentence(L, lua_gettop(L), i + 1);
    }
    mn_tensor **vectors = push_tensor(L);
    const mn_text_encoder *tower = check_object(L, 1, &tower_type);
    progress shown;
    progress_begin(L, &shown, "encoding batches of sentences");
    mn_error error;
    const int status = mn_text_encoder_embed(tower, sentences, count, &shown.task, vectors, &error);
    progress_end(&shown);
    return finish_object(L, status, &error);
}

int open_text_encoder(lua_State *L) {
    static const luaL_Reg METHODS[] = {{"facts", tower_facts}, {"embed", tower_embed}, {0}};
    static const luaL_Reg FUNCTIONS[] = {{"open", tower_open}, {0}};
    define_type(L, &tower_type, METHODS);
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
