/* Terms and attributes are numbers here; meniscus.ontology gives them their names. */
#include <meniscus/ontology.h>

#include "api/tensor.h"
#include "modules.h"

static void free_ontology(void *ontology) {
    mn_ontology_free(ontology);
}

static long long ontology_bytes(const void *ontology) {
    return mn_ontology_bytes(ontology);
}

static void free_statements(void *statements) {
    mn_statements_free(statements);
}

static const object_type ontology_type = {"mn.native.Ontology", "meniscus.native.ontology",
                                          free_ontology, ontology_bytes};
static const object_type statements_type = {"mn.native.Statements", NULL, free_statements, NULL};

static const char *const FIELDS[] = {"name", "label",     "description", "iri",
                                     "kind", "recognise", NULL};

static mn_ontology *self(lua_State *L) {
    return check_object(L, 1, &ontology_type);
}

static int finish_edit(lua_State *L, int status, const mn_error *error) {
    check_status(L, status, error);
    return 0;
}

/* Turns the indices on top of the stack into a list. */
static int finish_list(lua_State *L, int status, const mn_error *error) {
    check_status(L, status, error);
    const mn_indices *indices = check_indices(L, -1);
    push_positions(L, indices->data, indices->count);
    return 1;
}

static mn_statements **push_statements(lua_State *L) {
    return (mn_statements **)push_object(L, &statements_type);
}

/* Turns the statements on top of the stack into a list of records. */
static int finish_statements(lua_State *L, int status, const mn_error *error) {
    check_status(L, status, error);
    const mn_statements *statements = check_object(L, -1, &statements_type);
    lua_createtable(L, (int)statements->count, 0);
    for (long long i = 0; i < statements->count; i++) {
        lua_createtable(L, 0, 4);
        push_position(L, statements->data[i].attribute);
        lua_setfield(L, -2, "attribute");
        push_position(L, statements->data[i].owner);
        lua_setfield(L, -2, "owner");
        set_number(L, "amount", statements->data[i].amount);
        push_position(L, statements->data[i].step);
        lua_setfield(L, -2, "step");
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

static int new_ontology(lua_State *L) {
    mn_error error;
    return finish_object(L, mn_ontology_new((mn_ontology **)push_object(L, &ontology_type), &error),
                         &error);
}

static int term(lua_State *L) {
    long long found = 0;
    mn_error error;
    check_status(L, mn_ontology_term(self(L), check_text(L, 2), check_text(L, 3), &found, &error),
                 &error);
    if (found % 4096 == 4095) { /* weighing at every term would set off the collector */
        weigh_object(L, 1);
    }
    push_position(L, found);
    return 1;
}

static int find(lua_State *L) {
    const long long found = mn_ontology_find(self(L), check_text(L, 2));
    found < 0 ? lua_pushnil(L) : push_position(L, found);
    return 1;
}

static int get(lua_State *L) {
    const mn_term_field field = luaL_checkoption(L, 3, NULL, FIELDS);
    lua_pushstring(L, mn_ontology_get(self(L), check_position(L, 2), field));
    return 1;
}

static int set(lua_State *L) {
    const mn_term_field field = luaL_checkoption(L, 3, NULL, FIELDS);
    const char *text = lua_isnil(L, 4) ? NULL : check_text(L, 4);
    mn_error error;
    return finish_edit(L, mn_ontology_set(self(L), check_position(L, 2), field, text, &error),
                       &error);
}

static int is_class(lua_State *L) {
    lua_pushboolean(L, mn_ontology_is_class(self(L), check_position(L, 2)));
    return 1;
}

static int edit_class(lua_State *L, int (*edit)(mn_ontology *, long long, mn_error *)) {
    mn_error error;
    return finish_edit(L, edit(self(L), check_position(L, 2), &error), &error);
}

static int edit_pair(lua_State *L, int (*edit)(mn_ontology *, long long, long long, mn_error *)) {
    mn_error error;
    return finish_edit(L, edit(self(L), check_position(L, 2), check_position(L, 3), &error),
                       &error);
}

static int add_class(lua_State *L) {
    return edit_class(L, mn_ontology_add_class);
}

static int remove_class(lua_State *L) {
    return edit_class(L, mn_ontology_remove_class);
}

static int add_parent(lua_State *L) {
    return edit_pair(L, mn_ontology_add_parent);
}

static int remove_parent(lua_State *L) {
    return edit_pair(L, mn_ontology_remove_parent);
}

static int remove_attribute(lua_State *L) {
    return edit_pair(L, mn_ontology_remove_attribute);
}

static int attribute(lua_State *L) {
    /* A reader calls this for every statement, and an object with a finaliser would be slow. */
    luaL_checktype(L, 3, LUA_TTABLE);
    mn_indices values = {.count = (long long)lua_rawlen(L, 3)};
    values.data = push_scratch(L, values.count, sizeof *values.data);
    for (long long i = 0; i < values.count; i++) {
        lua_rawgeti(L, 3, i + 1);
        values.data[i] = check_position(L, -1);
        lua_pop(L, 1);
    }
    long long found = 0;
    mn_error error;
    check_status(L, mn_ontology_attribute(self(L), check_position(L, 2), &values, &found, &error),
                 &error);
    push_position(L, found);
    return 1;
}

static int parts(lua_State *L) {
    mn_attribute found;
    mn_error error;
    check_status(L, mn_ontology_parts(self(L), check_position(L, 2), &found, &error), &error);
    push_position(L, found.relation);
    push_positions(L, found.values, found.count);
    lua_pushboolean(L, found.graded);
    return 3;
}

static int add_attribute(lua_State *L) {
    mn_error error;
    const int status = mn_ontology_add_attribute(
        self(L), check_position(L, 2), check_position(L, 3), luaL_checknumber(L, 4), &error);
    return finish_edit(L, status, &error);
}

static int merge(lua_State *L) {
    mn_error error;
    check_status(L, mn_ontology_merge(self(L), check_object(L, 2, &ontology_type), &error), &error);
    weigh_object(L, 1);
    return 0;
}

static int classes(lua_State *L) {
    const mn_ontology *ontology = self(L);
    mn_error error;
    return finish_list(L, mn_ontology_classes(ontology, push_indices(L), &error), &error);
}

static int relatives(lua_State *L) {
    static const char *const NAMES[] = {"parents", "children", "ancestors", "descendants", NULL};
    mn_ontology *ontology = self(L);
    const long long start = check_position(L, 2);
    const mn_relatives which = luaL_checkoption(L, 3, NULL, NAMES);
    mn_error error;
    return finish_list(L, mn_ontology_relatives(ontology, start, which, push_indices(L), &error),
                       &error);
}

static int ends(lua_State *L) {
    mn_ontology *ontology = self(L);
    const mn_ends which = luaL_checkoption(L, 2, NULL, (const char *[]){"roots", "leaves", NULL});
    mn_error error;
    return finish_list(L, mn_ontology_ends(ontology, which, push_indices(L), &error), &error);
}

static int attributes(lua_State *L) {
    mn_ontology *ontology = self(L);
    const long long start = check_position(L, 2);
    const bool inherited = lua_toboolean(L, 3);
    mn_error error;
    return finish_statements(
        L, mn_ontology_attributes(ontology, start, inherited, push_statements(L), &error), &error);
}

static int in_use(lua_State *L) {
    mn_ontology *ontology = self(L);
    mn_error error;
    return finish_statements(L, mn_ontology_in_use(ontology, push_statements(L), &error), &error);
}

static int walks(lua_State *L) {
    mn_ontology *ontology = self(L);
    const long long start = check_position(L, 2);
    const int depth = check_int(L, 3);
    mn_error error;
    return finish_statements(
        L, mn_ontology_walks(ontology, start, depth, push_statements(L), &error), &error);
}

static int columns(lua_State *L) {
    mn_ontology *ontology = self(L);
    const mn_indices *rows = check_indices(L, 2);
    mn_error error;
    return finish_list(L, mn_ontology_columns(ontology, rows, push_indices(L), &error), &error);
}

static int matrix(lua_State *L) {
    mn_ontology *ontology = self(L);
    const mn_indices *rows = check_indices(L, 2), *chosen = check_indices(L, 3);
    mn_error error;
    return finish_object(L, mn_ontology_matrix(ontology, rows, chosen, push_tensor(L), &error),
                         &error);
}

int open_ontology(lua_State *L) {
    static const luaL_Reg METHODS[] = {{"term", term},
                                       {"find", find},
                                       {"get", get},
                                       {"set", set},
                                       {"is_class", is_class},
                                       {"add_class", add_class},
                                       {"remove_class", remove_class},
                                       {"add_parent", add_parent},
                                       {"remove_parent", remove_parent},
                                       {"attribute", attribute},
                                       {"parts", parts},
                                       {"add_attribute", add_attribute},
                                       {"remove_attribute", remove_attribute},
                                       {"merge", merge},
                                       {"classes", classes},
                                       {"relatives", relatives},
                                       {"ends", ends},
                                       {"attributes", attributes},
                                       {"in_use", in_use},
                                       {"walks", walks},
                                       {"columns", columns},
                                       {"matrix", matrix},
                                       {0}};
    static const luaL_Reg FUNCTIONS[] = {{"new", new_ontology}, {0}};
    define_type(L, &ontology_type, METHODS);
    luaL_newlib(L, FUNCTIONS);
    lua_pushinteger(L, MN_ONTOLOGY_MOST_CLASSES);
    lua_setfield(L, -2, "MOST_CLASSES");
    return 1;
}
