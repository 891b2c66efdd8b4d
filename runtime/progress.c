#include "progress.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "interrupt.h"
#include "state.h"

static const double FIRST_DELAY = 0.5;
static const double TERMINAL_INTERVAL = 0.1;
static const double LOG_INTERVAL = 10;

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void show(progress *self, long long done, long long total) {
    const double now = seconds_now();
    const bool terminal = self->terminal;
    if (now - self->started < FIRST_DELAY ||
        (self->shown > 0 && now - self->shown < (terminal ? TERMINAL_INTERVAL : LOG_INTERVAL))) {
        return;
    }
    self->shown = now;
    fprintf(stderr, "%s%s: %lld", terminal ? "\r\033[K" : "", self->title, done);
    if (total > 0) {
        fprintf(stderr, " of %lld", total);
    }
    if (done > 0 && total > done) {
        const double left = (now - self->started) / (double)done * (double)(total - done);
        const bool minutes = left > 100;
        fprintf(stderr, ", about %.0f %s left", minutes ? left / 60 : left + 0.5,
                minutes ? "min" : "s");
    }
    fputs(terminal ? "" : "\n", stderr);
}

static int report(void *context, long long done, long long total) {
    if (context) {
        show(context, done, total);
    }
    return interrupt_pending();
}

mn_task silent_task(lua_State *L) {
    return (mn_task){.threads = state_of(L)->threads, .report = report};
}

void progress_begin(lua_State *L, progress *self, const char *title) {
    *self = (progress){.task = silent_task(L), .title = title, .started = seconds_now()};
    self->task.context = title && !state_of(L)->quiet ? self : NULL;
    self->terminal = self->task.context && isatty(STDERR_FILENO);
}

void progress_end(progress *self) {
    if (self->shown > 0 && self->terminal) {
        fputs("\r\033[K", stderr);
    }
}
