/* SQLite. Values reach a statement only as bound parameters. */
#include <sqlite3.h>
#include <string.h>
#include <unistd.h>

#include "binding.h"
#include "interrupt.h"
#include "modules.h"

enum { PATIENCE_MS = 60000, PAUSE_MS = 5 };

static pid_t owner;

/* A forked worker must leave its parent's connections alone, even to close them. */
static void close_database(void *database) {
    if (getpid() == owner) {
        sqlite3_close_v2(database);
    }
}

static void finalize_statement(void *statement) {
    sqlite3_finalize(statement);
}

static const object_type database_type = {"mn.host.Database", "meniscus.host.database",
                                          close_database, NULL};
static const object_type statement_type = {"mn.host.Statement", NULL, finalize_statement, NULL};

static void check_owner(lua_State *L) {
    if (getpid() != owner) {
        luaL_error(L, "a replication cannot use a project");
    }
}

static sqlite3 *check_database(lua_State *L) {
    check_owner(L);
    return check_object(L, 1, &database_type);
}

static const char *advice_for(sqlite3 *database) {
    if (sqlite3_extended_errcode(database) == SQLITE_READONLY_DBMOVED) {
        return ". It has been moved, deleted or repaired since it was opened; start again.";
    }
    switch (sqlite3_errcode(database)) {
    case SQLITE_FULL:
        return ". Free some space and try again. The labels from before are safe.";
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return ". The project is damaged; `meniscus repair POOL` keeps what can still be read.";
    case SQLITE_BUSY:
        return ". Another process is writing to it; try again when that is done.";
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR:
    case SQLITE_READONLY:
        return ". Check that its folder can be written, and that the disk has room.";
    default:
        return "";
    }
}

static void push_problem_at(lua_State *L, sqlite3 *database, const char *path) {
    const int code = sqlite3_errcode(database);
    const int cause =
        code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(database) : 0;
    lua_pushfstring(L, "%s: %s%s%s%s", path, sqlite3_errmsg(database), cause ? ": " : "",
                    cause ? strerror(cause) : "", advice_for(database));
}

static void push_problem(lua_State *L, sqlite3 *database) {
    push_problem_at(L, database, sqlite3_db_filename(database, "main"));
}

static void check_result(lua_State *L, sqlite3 *database, int result) {
    if (result != SQLITE_OK && result != SQLITE_DONE) {
        push_problem(L, database);
        lua_error(L);
    }
}

static int bind_value(lua_State *L, sqlite3_stmt *statement, int parameter, int index) {
    if (lua_isnoneornil(L, index)) {
        return sqlite3_bind_null(statement, parameter);
    }
    if (lua_isinteger(L, index)) {
        return sqlite3_bind_int64(statement, parameter, lua_tointeger(L, index));
    }
    return sqlite3_bind_text(statement, parameter, check_text(L, index), -1, SQLITE_TRANSIENT);
}

static void push_row(lua_State *L, sqlite3_stmt *statement) {
    const int columns = sqlite3_column_count(statement);
    lua_createtable(L, 0, columns);
    for (int i = 0; i < columns; i++) {
        const int type = sqlite3_column_type(statement, i);
        const char *name = sqlite3_column_name(statement, i);
        if (type == SQLITE_INTEGER) {
            lua_pushinteger(L, sqlite3_column_int64(statement, i));
        } else {
            lua_pushstring(L, (const char *)sqlite3_column_text(statement, i));
        }
        /* Without memory SQLite gives null for either, and a value would pass for NULL. */
        if (!name || (type == SQLITE_TEXT && lua_isnil(L, -1))) {
            luaL_error(L, "not enough memory");
        }
        lua_setfield(L, -2, name);
    }
}

static int database_query(lua_State *L) {
    sqlite3 *database = check_database(L);
    const char *sql = check_text(L, 2);
    const int last_argument = lua_gettop(L);
    sqlite3_stmt **statement = (sqlite3_stmt **)push_object(L, &statement_type);
    lua_toclose(L, -1);
    check_result(L, database, sqlite3_prepare_v2(database, sql, -1, statement, NULL));
    luaL_argcheck(L, *statement, 2, "no statement");
    for (int index = 3; index <= last_argument; index++) {
        check_result(L, database, bind_value(L, *statement, index - 2, index));
    }
    lua_newtable(L);
    int result = SQLITE_OK;
    for (lua_Integer row = 1; (result = sqlite3_step(*statement)) == SQLITE_ROW; row++) {
        push_row(L, *statement);
        lua_rawseti(L, -2, row);
    }
    check_result(L, database, result);
    return 1;
}

static int database_execute(lua_State *L) {
    sqlite3 *database = check_database(L);
    check_result(L, database, sqlite3_exec(database, check_text(L, 2), NULL, NULL, NULL));
    return 0;
}

/* In C, because after Ctrl-C no Lua would get to roll back. */
static int database_transaction(lua_State *L) {
    sqlite3 *database = check_database(L);
    luaL_checktype(L, 2, LUA_TFUNCTION);
    lua_settop(L, 2);
    if (!sqlite3_get_autocommit(database)) {
        lua_call(L, 0, 0);
        return 0;
    }
    check_result(L, database, sqlite3_exec(database, "BEGIN IMMEDIATE", NULL, NULL, NULL));
    const bool done = lua_pcall(L, 0, 0, 0) == LUA_OK;
    database = check_database(L);
    if (done) {
        if (sqlite3_exec(database, "COMMIT", NULL, NULL, NULL) == SQLITE_OK) {
            return 0;
        }
        push_problem(L, database);
    }
    sqlite3_exec(database, "ROLLBACK", NULL, NULL, NULL);
    return lua_error(L);
}

/* SQLite's own way of waiting for a lock would not hear Ctrl-C. */
static int wait_for_lock(void *context, int tries) {
    (void)context;
    sqlite3_sleep(PAUSE_MS);
    return tries < PATIENCE_MS / PAUSE_MS && !interrupt_pending();
}

static int database_open(lua_State *L) {
    check_owner(L);
    const char *path = check_text(L, 1);
    /* Debian's SQLite takes such a name for a URI, whatever the flags. */
    const char *plain = strncmp(path, "file:", 5) == 0 ? lua_pushfstring(L, "./%s", path) : path;
    sqlite3 **database = (sqlite3 **)push_object(L, &database_type);
    if (sqlite3_open(plain, database) != SQLITE_OK) {
        push_problem_at(L, *database, path);
        return lua_error(L);
    }
    sqlite3_busy_handler(*database, wait_for_lock, NULL);
    return 1;
}

int open_database(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"open", database_open}, {0}};
    static const luaL_Reg METHODS[] = {{"query", database_query},
                                       {"execute", database_execute},
                                       {"transaction", database_transaction},
                                       {0}};
    owner = owner ? owner : getpid();
    define_type(L, &database_type, METHODS);
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
