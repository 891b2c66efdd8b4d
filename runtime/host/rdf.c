/* RDF/XML, Turtle and N-Triples through raptor, which may read nothing but the text that it is
 * given. */
#include <raptor2.h>
#include <string.h>

#include "host/recording.h"
#include "modules.h"

/* A term is recorded as its kind and a string; a literal has its language and datatype next. */
typedef struct {
    recording *recording;
    raptor_parser *parser;
    long long triples;
} reading;

static void record_text(recording *self, const unsigned char *text, size_t size) {
    record_number(self, number_string(self, text ? (const char *)text : "", size));
}

static void record_iri(recording *self, raptor_uri *iri) {
    size_t size = 0;
    const unsigned char *text = iri ? raptor_uri_as_counted_string(iri, &size) : NULL;
    record_text(self, text, size);
}

static void record_term(recording *self, const raptor_term *term) {
    record_number(self, (int)term->type);
    if (term->type == RAPTOR_TERM_TYPE_URI) {
        record_iri(self, term->value.uri);
    } else if (term->type == RAPTOR_TERM_TYPE_BLANK) {
        record_text(self, term->value.blank.string, term->value.blank.string_len);
    } else {
        const raptor_term_literal_value *literal = &term->value.literal;
        record_text(self, literal->string, literal->string_len);
        record_text(self, literal->language, literal->language ? literal->language_len : 0);
        record_iri(self, literal->datatype);
    }
}

static void on_triple(void *context, raptor_statement *triple) {
    reading *self = context;
    record_term(self->recording, triple->subject);
    record_term(self->recording, triple->predicate);
    record_term(self->recording, triple->object);
    self->triples++;
    if (self->recording->error.code) {
        raptor_parser_parse_abort(self->parser);
    }
}

static void on_message(void *context, raptor_log_message *message) {
    const reading *self = context;
    if (message->level >= RAPTOR_LOG_LEVEL_ERROR) {
        const raptor_locator *place = message->locator || !self->parser
                                          ? message->locator
                                          : raptor_parser_get_locator(self->parser);
        record_failure(self->recording, message->text, place ? place->line : 0,
                       place ? place->column : 0);
    }
}

static void run_parser(reading *self, const char *syntax, const char *text, size_t size) {
    raptor_world *world = raptor_new_world();
    if (!world) {
        record_failure(self->recording, "out of memory", 0, 0);
        return;
    }
    /* Raptor's table of IRIs takes a third of its time, and libcurl is not its to start or stop. */
    raptor_world_set_flag(world, RAPTOR_WORLD_FLAG_URI_INTERNING, 0);
    raptor_world_set_flag(world, RAPTOR_WORLD_FLAG_WWW_SKIP_INIT_FINISH, 1);
    /* Raptor would call unnamed nodes "genid1" and so on, as Protégé's files call others. */
    raptor_world_set_generate_bnodeid_parameters(world, (char[]){"?"}, 1);
    raptor_world_set_log_handler(world, self, on_message);
    self->parser = raptor_new_parser(world, syntax);
    raptor_uri *base = raptor_new_uri(world, (const unsigned char *)"file:///ontology");
    bool failed = !self->parser || !base;
    if (!failed) {
        raptor_parser_set_option(self->parser, RAPTOR_OPTION_NO_NET, NULL, 1);
        raptor_parser_set_option(self->parser, RAPTOR_OPTION_NO_FILE, NULL, 1);
        raptor_parser_set_option(self->parser, RAPTOR_OPTION_LOAD_EXTERNAL_ENTITIES, NULL, 0);
        raptor_parser_set_option(self->parser, RAPTOR_OPTION_CHECK_RDF_ID, NULL, 0);
        raptor_parser_set_statement_handler(self->parser, self, on_triple);
        failed = raptor_parser_parse_start(self->parser, base);
    }
    /* libxml2 refuses a piece of over 10 MB. */
    enum { PIECE = 1 << 20 };
    for (size_t start = 0; !failed && !self->recording->error.code && start < size;
         start += PIECE) {
        const bool last = size - start <= PIECE;
        failed = raptor_parser_parse_chunk(self->parser, (const unsigned char *)text + start,
                                           last ? size - start : PIECE, last);
    }
    if (failed) {
        record_failure(self->recording, "this cannot be read as RDF", 0, 0);
    }
    raptor_free_parser(self->parser);
    self->parser = NULL;
    raptor_free_uri(base);
    raptor_free_world(world);
}

/* Each string is made once and kept in the table at `cache`, so Lua hashes it only once. */
static void push_next_string(lua_State *L, recording *self, int cache) {
    const int number = self->numbers[self->next++];
    if (lua_rawgeti(L, cache, number + 1) == LUA_TNIL) {
        lua_pop(L, 1);
        push_recorded_string(L, self, number);
        lua_pushvalue(L, -1);
        lua_rawseti(L, cache, number + 1);
    }
}

static void push_next_term(lua_State *L, recording *self, int cache) {
    const int type = self->numbers[self->next++];
    if (type == RAPTOR_TERM_TYPE_URI) {
        push_next_string(L, self, cache);
    } else if (type == RAPTOR_TERM_TYPE_BLANK) {
        lua_pushinteger(L, self->numbers[self->next++]);
    } else {
        lua_createtable(L, 4, 0);
        lua_pushliteral(L, "Literal");
        lua_rawseti(L, -2, 1);
        for (int part = 2; part <= 4; part++) {
            push_next_string(L, self, cache);
            lua_rawseti(L, -2, part);
        }
    }
}

static int parse(lua_State *L) {
    static const char *const SYNTAXES[] = {"rdfxml", "turtle", "ntriples", NULL};
    size_t size = 0;
    const char *text = luaL_checklstring(L, 1, &size);
    const char *syntax = SYNTAXES[luaL_checkoption(L, 2, NULL, SYNTAXES)];
    reading self = {.recording = push_recording(L)};
    run_parser(&self, syntax, text, size);
    weigh_object(L, -1);
    if (self.recording->error.code) {
        return push_failure(L, self.recording);
    }
    lua_createtable(L, (int)self.recording->strings.count, 0);
    const int cache = lua_gettop(L);
    lua_createtable(L, (int)(3 * self.triples), 0);
    for (long long i = 1; i <= 3 * self.triples; i++) {
        push_next_term(L, self.recording, cache);
        lua_rawseti(L, -2, i);
    }
    return 1;
}

int open_rdf(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"parse", parse}, {0}};
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
