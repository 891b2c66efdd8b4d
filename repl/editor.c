/* Line editing on libedit, which reads keys, holds the text and draws it. What a key means beyond
 * plain editing is decided in keys.lua. A process has one terminal, so there is one editor. */
#include <histedit.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "binding.h"
#include "modules.h"

static EditLine *editor;
static struct termios original_modes;
static char prompt[512];
static lua_State *reader; /* during editor.read; its stack holds the handler, then any error */

static char *draw_prompt(EditLine *self) {
    (void)self;
    /* Bracketed paste is asked for at each drawing, since a shell turns it off after Ctrl-Z. */
    fputs("\033[?2004h", stdout);
    return prompt;
}

static unsigned char call_handler(EditLine *self, wint_t key) {
    (void)self;
    lua_pushvalue(reader, 1);
    lua_pushinteger(reader, key);
    return lua_pcall(reader, 1, 0, 0) == LUA_OK ? CC_REFRESH : CC_EOF;
}

/* Not el_end, which loses the strings of the key macros. */
static void restore_terminal(void) {
    tcsetattr(STDIN_FILENO, TCSADRAIN, &original_modes);
}

static EditLine *check_editor(lua_State *L) {
    if (editor) {
        return editor;
    }
    setlocale(LC_CTYPE, "C.UTF-8");
    if (tcgetattr(STDIN_FILENO, &original_modes) != 0 ||
        !(editor = el_init("meniscus", stdin, stdout, stderr))) {
        luaL_error(L, "line editing needs a terminal");
    }
    atexit(restore_terminal);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(editor, EL_PROMPT_ESC, draw_prompt, '\1');
    el_set(editor, EL_SETTY, "-d", "-intr", NULL); /* while editing, Ctrl-C is a key */
    el_wset(editor, EL_ADDFN, L"handler", L"Call the Lua handler", call_handler);
    return editor;
}

static int editor_bind(lua_State *L) {
    const char *keys = check_text(L, 1);
    const char *meaning = check_text(L, 2);
    const int status = *meaning == '^' ? el_set(check_editor(L), EL_BIND, "-s", keys, meaning, NULL)
                                       : el_set(check_editor(L), EL_BIND, keys, meaning, NULL);
    return status == 0 ? 0 : luaL_error(L, "cannot bind %s to %s", keys, meaning);
}

static int editor_prompt(lua_State *L) {
    snprintf(prompt, sizeof prompt, "%s", check_text(L, 1));
    return 0;
}

static void push_wide(lua_State *L, const wchar_t *start, const wchar_t *end) {
    luaL_Buffer text;
    luaL_buffinit(L, &text);
    for (; start < end; start++) {
        lua_pushfstring(L, "%U", (long)*start);
        luaL_addvalue(&text);
    }
    luaL_pushresult(&text);
}

static int editor_read(lua_State *L) {
    luaL_checktype(L, 1, LUA_TFUNCTION);
    lua_settop(L, 1);
    luaL_argcheck(L, !reader, 1, "an entry is being read already");
    el_resize(check_editor(L));
    el_set(editor, EL_PREP_TERM, 1); /* before the prompt shows, so that no key is read cooked */
    clearerr(stdout);                /* Ctrl-C may have cut a write short */
    reader = L;
    int count = 0;
    const wchar_t *text = el_wgets(editor, &count);
    reader = NULL;
    fputs("\033[?2004l", stdout);
    fflush(stdout);
    if (lua_gettop(L) > 1) {
        return lua_error(L);
    }
    if (!text || count <= 0) {
        return 0;
    }
    push_wide(L, text, text + count - 1);
    return 1;
}

static int editor_text(lua_State *L) {
    const LineInfoW *line = el_wline(check_editor(L));
    push_wide(L, line->buffer, line->cursor);
    push_wide(L, line->cursor, line->lastchar);
    return 2;
}

static int editor_move(lua_State *L) {
    el_cursor(check_editor(L), check_int(L, 1));
    return 0;
}

static int editor_erase(lua_State *L) {
    el_deletestr(check_editor(L), check_int(L, 1));
    return 0;
}

static int editor_insert(lua_State *L) {
    el_insertstr(check_editor(L), check_text(L, 1));
    return 0;
}

static int editor_key(lua_State *L) {
    wchar_t key = 0;
    if (el_wgetc(check_editor(L), &key) != 1) {
        return luaL_error(L, "the terminal was closed");
    }
    push_wide(L, &key, &key + 1);
    return 1;
}

static int editor_press(lua_State *L) {
    el_push(check_editor(L), check_text(L, 1));
    return 0;
}

static int editor_redraw(lua_State *L) {
    el_set(check_editor(L), EL_REFRESH);
    return 0;
}

static int editor_columns(lua_State *L) {
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    lua_pushinteger(L, size.ws_col > 0 ? size.ws_col : 100);
    return 1;
}

int open_editor(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"bind", editor_bind},
                                         {"prompt", editor_prompt},
                                         {"read", editor_read},
                                         {"text", editor_text},
                                         {"move", editor_move},
                                         {"erase", editor_erase},
                                         {"insert", editor_insert},
                                         {"key", editor_key},
                                         {"press", editor_press},
                                         {"redraw", editor_redraw},
                                         {"columns", editor_columns},

                                         {0}};
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
