/* An HTTP server on loopback, through libmicrohttpd. It has no thread and never calls Lua: a whole
 * request is suspended until Lua has fetched it and replied, which may be much later. */
#include <arpa/inet.h>
#include <errno.h>
#include <microhttpd.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "binding.h"
#include "modules.h"

enum { MOST_CONNECTIONS = 128, IDLE_SECONDS = 60 };

typedef struct {
    enum { VACANT, ARRIVING, WAITING, FETCHED, ANSWERED } stage;
    struct MHD_Connection *connection;
    lua_Integer number; /* in the order of arrival */
    const char *method, *path;
    mn_string body;
    unsigned status;
    struct MHD_Response *response;
} http_exchange;

typedef struct {
    struct MHD_Daemon *daemon;
    long long most_kept; /* of a body */
    lua_Integer arrivals;
    http_exchange exchanges[MOST_CONNECTIONS];
} http_server;

static http_exchange *oldest(http_server *server, unsigned stage) {
    http_exchange *found = NULL;
    for (http_exchange *each = server->exchanges; each < server->exchanges + MOST_CONNECTIONS;
         each++) {
        if (each->stage == stage && (!found || each->number < found->number)) {
            found = each;
        }
    }
    return found;
}

/* Called for the headers, for each piece of the body, at its end, and again once resumed. */
static enum MHD_Result advance(void *context, struct MHD_Connection *connection, const char *path,
                               const char *method, const char *version, const char *bytes,
                               size_t *size, void **slot) {
    (void)version;
    http_server *server = context;
    http_exchange *exchange = *slot;
    if (!exchange) {
        *slot = exchange = oldest(server, VACANT);
        if (exchange) {
            *exchange = (http_exchange){ARRIVING, connection, .method = method, .path = path};
        }
        return exchange ? MHD_YES : MHD_NO;
    }
    if (exchange->stage == ANSWERED) {
        return exchange->response
                   ? MHD_queue_response(connection, exchange->status, exchange->response)
                   : MHD_NO;
    }
    if (*size > 0) {
        const long long kept = mn_least((long long)*size, server->most_kept - exchange->body.size);
        *size = 0;
        return mn_string_append(&exchange->body, bytes, kept, NULL) == MN_OK ? MHD_YES : MHD_NO;
    }
    exchange->stage = WAITING;
    exchange->number = ++server->arrivals;
    MHD_suspend_connection(connection);
    return MHD_YES;
}

static void vacate(void *context, struct MHD_Connection *connection, void **slot,
                   enum MHD_RequestTerminationCode reason) {
    (void)context, (void)connection, (void)reason;
    http_exchange *exchange = MN_TAKE(*slot);
    if (exchange) {
        if (exchange->response) {
            MHD_destroy_response(exchange->response);
        }
        free(exchange->body.data);
        *exchange = (http_exchange){0};
    }
}

static void resume(http_exchange *exchange) {
    exchange->stage = ANSWERED;
    MHD_resume_connection(exchange->connection);
}

/* A daemon must not be stopped while a connection is suspended. */
static void free_server(void *object) {
    http_server *server = object;
    if (server->daemon) {
        MHD_run(server->daemon); /* sends the last replies */
        for (http_exchange *exchange = NULL;
             (exchange = oldest(server, WAITING)) || (exchange = oldest(server, FETCHED));) {
            resume(exchange);
        }
        MHD_stop_daemon(server->daemon);
    }
    free(server);
}

static const object_type server_type = {"mn.host.Server", "meniscus.host.http", free_server, NULL};

static int http_listen(lua_State *L) {
    const int port = check_int(L, 1);
    const int largest_body = check_int(L, 2);
    luaL_argcheck(L, port >= 0 && port <= UINT16_MAX, 1, "a port is from 0 to 65535");
    luaL_argcheck(L, largest_body >= 0, 2, "a size cannot be negative");
    http_server *server = push_zeroed(L, &server_type, sizeof *server);
    server->most_kept = largest_body + 1LL;

    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    server->daemon = MHD_start_daemon(
        MHD_ALLOW_SUSPEND_RESUME, port, NULL, NULL, advance, server, MHD_OPTION_SOCK_ADDR, &address,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
        (unsigned)IDLE_SECONDS, MHD_OPTION_NOTIFY_COMPLETED, vacate, NULL, MHD_OPTION_END);
    if (!server->daemon) {
        const char *cause = strerror(errno);
        lua_pushnil(L);
        lua_pushstring(L, cause);
        return 2;
    }
    lua_pushinteger(L, MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_BIND_PORT)->port);
    return 2;
}

static enum MHD_Result add_field(void *context, enum MHD_ValueKind kind, const char *key,
                                 const char *value) {
    lua_State *L = context;
    luaL_Buffer name;
    luaL_buffinit(L, &name);
    for (; *key; key++) {
        const bool capital = kind == MHD_HEADER_KIND && *key >= 'A' && *key <= 'Z';
        luaL_addchar(&name, capital ? *key - 'A' + 'a' : *key);
    }
    luaL_pushresult(&name);
    lua_pushstring(L, value ? value : "");
    lua_rawset(L, -3);
    return MHD_YES;
}

static void set_fields(lua_State *L, const http_exchange *exchange, enum MHD_ValueKind kind,
                       const char *name) {
    lua_newtable(L);
    MHD_get_connection_values(exchange->connection, kind, add_field, L);
    lua_setfield(L, -2, name);
}

static int server_receive(lua_State *L) {
    http_server *server = check_object(L, 1, &server_type);
    const int milliseconds = check_int(L, 2);
    luaL_argcheck(L, milliseconds >= 0, 2, "a wait cannot be negative");
    if (MHD_run_wait(server->daemon, oldest(server, WAITING) ? 0 : milliseconds) != MHD_YES) {
        return luaL_error(L, "the server cannot go on: %s", strerror(errno));
    }
    http_exchange *exchange = oldest(server, WAITING);
    if (!exchange) {
        return 0;
    }
    lua_newtable(L);
    set_integer(L, "number", exchange->number);
    set_text(L, "method", exchange->method);
    set_text(L, "path", exchange->path);
    lua_pushlstring(L, exchange->body.data, (size_t)exchange->body.size);
    lua_setfield(L, -2, "body");
    set_fields(L, exchange, MHD_GET_ARGUMENT_KIND, "query");
    set_fields(L, exchange, MHD_HEADER_KIND, "headers");
    exchange->stage = FETCHED;
    return 1;
}

static http_exchange *check_exchange(lua_State *L) {
    http_server *server = check_object(L, 1, &server_type);
    const lua_Integer number = luaL_checkinteger(L, 2);
    int place = 0;
    while (place < MOST_CONNECTIONS && (server->exchanges[place].stage != FETCHED ||
                                        server->exchanges[place].number != number)) {
        place++;
    }
    luaL_argcheck(L, place < MOST_CONNECTIONS, 2, "no such request");
    return &server->exchanges[place];
}

/* The library does not watch a suspended connection. */
static int server_is_abandoned(lua_State *L) {
    struct MHD_Connection *connection = check_exchange(L)->connection;
    struct pollfd peer = {
        .fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
        .events = POLLRDHUP};
    lua_pushboolean(L, poll(&peer, 1, 0) > 0);
    return 1;
}

static int server_reply(lua_State *L) {
    http_exchange *exchange = check_exchange(L);
    const int status = check_int(L, 3);
    luaL_checktype(L, 4, LUA_TTABLE);
    size_t size = 0;
    const char *body = luaL_checklstring(L, 5, &size);

    /* Without a response, as when memory is short, the connection is closed. */
    exchange->status = (unsigned)status;
    exchange->response = MHD_create_response_from_buffer(size, (void *)body, MHD_RESPMEM_MUST_COPY);
    resume(exchange);
    for (lua_pushnil(L); exchange->response && lua_next(L, 4); lua_pop(L, 1)) {
        luaL_argcheck(L, lua_type(L, -2) == LUA_TSTRING, 4, "headers have names");
        MHD_add_response_header(exchange->response, check_text(L, -2), check_text(L, -1));
    }
    return 0;
}

int open_http(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"listen", http_listen}, {0}};
    static const luaL_Reg METHODS[] = {
        {"receive", server_receive},
        {"is_abandoned", server_is_abandoned},
        {"reply", server_reply},
        {0},
    };
    define_type(L, &server_type, METHODS);
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
