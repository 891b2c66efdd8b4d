/* What Lua's io library and LuaFileSystem lack. */
#include <limits.h>
#include <linux/magic.h>
#include <meniscus/digest.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/checksum.h"
#include "base/file.h"
#include "base/memory.h"
#include "binding.h"
#include "modules.h"

static void free_output(void *output) {
    mn_output_close(output);
    free(output);
}

static const object_type output_type = {"mn.host.Output", "meniscus.host.files", free_output, NULL};

static int files_create(lua_State *L) {
    const char *path = check_text(L, 1);
    mn_output *output = push_zeroed(L, &output_type, sizeof *output);
    mn_error error;
    return finish_object(L, mn_output_open(path, output, &error), &error);
}

static int output_write(lua_State *L) {
    size_t size = 0;
    const char *bytes = luaL_checklstring(L, 2, &size);
    const mn_output *output = check_object(L, 1, &output_type);
    fwrite(bytes, 1, size, output->stream);
    return 0;
}

static int output_commit(lua_State *L) {
    mn_error error;
    check_status(L, mn_output_commit(check_object(L, 1, &output_type), &error), &error);
    return 0;
}

static int files_save(lua_State *L) {
    lua_settop(L, 2);
    files_create(L);
    lua_replace(L, 1);
    lua_pushvalue(L, 1);
    lua_toclose(L, -1);
    output_write(L);
    return output_commit(L);
}

static int files_resolve(lua_State *L) {
    char resolved[PATH_MAX];
    lua_pushstring(L, realpath(check_text(L, 1), resolved));
    return 1;
}

static int files_stamp(lua_State *L) {
    struct stat facts;
    if (stat(check_text(L, 1), &facts) != 0) {
        return luaL_fileresult(L, false, NULL);
    }
    const long long parts[] = {facts.st_size, facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec};
    lua_pushinteger(L, (lua_Integer)mn_checksum(parts, sizeof parts, 0));
    lua_pushstring(L, S_ISREG(facts.st_mode)   ? "file"
                      : S_ISDIR(facts.st_mode) ? "directory"
                                               : "other");
    return 2;
}

static int copy_file(const char *from, const char *to, mn_error *error) {
    MN_SCOPED_MAPPING original = {0};
    MN_SCOPED_OUTPUT copy = {0};
    MN_TRY(mn_mapping_open(from, &original, error));
    MN_TRY(mn_output_open(to, &copy, error));
    fwrite(original.bytes, 1, original.size, copy.stream);
    return mn_output_commit(&copy, error);
}

static int files_copy(lua_State *L) {
    const char *from = check_text(L, 1);
    const char *to = check_text(L, 2);
    mn_error error;
    check_status(L, copy_file(from, to, &error), &error);
    return 0;
}

static int files_make_private(lua_State *L) {
    const char *stem = check_text(L, 1);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%sXXXXXX", stem);
    mn_error error;
    check_status(L, mkdtemp(path) ? MN_OK : MN_FAIL_SYSTEM(&error, "make the folder", stem),
                 &error);
    lua_pushstring(L, path);
    return 1;
}

static int files_is_writable(lua_State *L) {
    lua_pushboolean(L, access(check_text(L, 1), W_OK) == 0);
    return 1;
}

static int files_is_remote(lua_State *L) {
    enum { LUSTRE = 0x0BD00BD0, GPFS = 0x47504653, BEEGFS = 0x19830326 };
    static const unsigned REMOTE[] = {NFS_SUPER_MAGIC,
                                      CIFS_SUPER_MAGIC,
                                      SMB2_SUPER_MAGIC,
                                      AFS_SUPER_MAGIC,
                                      CEPH_SUPER_MAGIC,
                                      LUSTRE,
                                      GPFS,
                                      BEEGFS};
    struct statfs facts;
    bool remote = false;
    if (statfs(check_text(L, 1), &facts) == 0) {
        for (int i = 0; i < MN_COUNT(REMOTE); i++) {
            remote |= (unsigned)facts.f_type == REMOTE[i];
        }
    }
    lua_pushboolean(L, remote);
    return 1;
}

static int files_digest(lua_State *L) {
    size_t size = 0;
    const char *bytes = luaL_checklstring(L, 1, &size);
    const mn_digest digest = mn_digest_of_bytes(bytes, (long long)size);
    char text[MN_DIGEST_TEXT_SIZE];
    lua_pushstring(L, mn_digest_to_text(&digest, text));
    return 1;
}

int open_files(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"create", files_create},
        {"resolve", files_resolve},
        {"stamp", files_stamp},
        {"copy", files_copy},
        {"make_private", files_make_private},
        {"is_writable", files_is_writable},
        {"is_remote", files_is_remote},
        {"digest", files_digest},
        {"save", files_save},
        {0},
    };
    static const luaL_Reg METHODS[] = {{"write", output_write}, {"commit", output_commit}, {0}};
    define_type(L, &output_type, METHODS);
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
