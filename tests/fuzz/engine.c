/* Linked into a copy of the program with libFuzzer, which scripts reach through the global
 * `libfuzzer`. Lines of Lua count as coverage, beside the branches of C. */
#include <lauxlib.h>
#include <lua.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker and the sanitizers choose these names. */
int LLVMFuzzerRunDriver(int *count, char ***words, int (*test)(const uint8_t *, size_t));
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);
const char *__asan_default_options(void);
void __real_luaL_openlibs(lua_State *L);
void __wrap_luaL_openlibs(lua_State *L);

enum { TEST = 1, MUTATE = 2 }; /* where `run` has its functions */
enum { HANG_SECONDS = 20, MOST_WORDS = 32, LINE_SLOTS = 1 << 16 };

__attribute__((section("__libfuzzer_extra_counters"))) static uint8_t lines[LINE_SLOTS];
static lua_State *script;

/* Inputs are a few kilobytes, so a large allocation is a fault. It fails, and shows as an error. */
const char *__asan_default_options(void) {
    return "allocator_may_return_null=1:max_allocation_size_mb=64:quarantine_size_mb=64";
}

static void count_line(lua_State *L, lua_Debug *frame) {
    lua_getinfo(L, "S", frame);
    lines[((uintptr_t)frame->source / 16 * 40503 + (unsigned)frame->currentline) % LINE_SLOTS]++;
}

static void call(int arguments, int results) {
    if (lua_pcall(script, arguments, results, 0) != LUA_OK) {
        fprintf(stderr, "%s\n", lua_tostring(script, -1));
        abort();
    }
}

static void stop_hang(int number) {
    (void)number;
    abort();
}

/* A hang is measured in processor time: libFuzzer's own limit would blame a busy machine. */
static int test(const uint8_t *bytes, size_t size) {
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = HANG_SECONDS}, NULL);
    lua_pushvalue(script, TEST);
    lua_pushlstring(script, (const char *)bytes, size);
    lua_sethook(script, count_line, LUA_MASKLINE, 0);
    call(1, 0);
    lua_sethook(script, NULL, 0, 0);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
    lua_pushvalue(script, MUTATE);
    lua_pushlstring(script, (const char *)bytes, size);
    lua_pushinteger(script, seed);
    call(2, 1);
    const char *changed = lua_tolstring(script, -1, &size);
    size = size < room ? size : room;
    memcpy(bytes, changed, size);
    lua_pop(script, 1);
    return size;
}

/* mutate(bytes): one of libFuzzer's own mutations, which know the constants that C compared. */
static int mutate(lua_State *L) {
    size_t size = 0;
    const char *bytes = luaL_checklstring(L, 1, &size);
    const size_t room = size + 64;
    uint8_t *copy = memcpy(lua_newuserdatauv(L, room, 0), bytes, size);
    lua_pushlstring(L, (const char *)copy, LLVMFuzzerMutate(copy, size, room));
    return 1;
}

/* run(test, mutate, ...): the rest is libFuzzer's command line. It never returns. */
static int run(lua_State *L) {
    char *storage[MOST_WORDS] = {"meniscus_fuzzing"};
    char **words = storage;
    int count = 1;
    for (int i = MUTATE + 1; i <= lua_gettop(L) && count < MOST_WORDS - 1; i++) {
        words[count++] = (char *)luaL_checkstring(L, i);
    }
    script = L;
    signal(SIGPROF, stop_hang);
    signal(SIGINT, SIG_DFL);
    return LLVMFuzzerRunDriver(&count, &words, test);
}

void __wrap_luaL_openlibs(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"run", run}, {"mutate", mutate}, {0}};
    __real_luaL_openlibs(L);
    luaL_newlib(L, FUNCTIONS);
    lua_setglobal(L, "libfuzzer");
}
/* NOLINTEND(bugprone-reserved-identifier) */
