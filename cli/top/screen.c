/* Signals and keys come through descriptors, so everything happens on the loop. Standard input is
 * never made non-blocking, as the shell shares it. */
#include "top/screen.h"

#include "top/views.h"

#include <weir/operators.h>

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

/* The other screen, no cursor, and no wrapping; and the way back. */
#define ENTER "\033[?1049h\033[?25l\033[?7l"
#define LEAVE "\033[?7h\033[?25h\033[?1049l"
#define CLEAR_LINE "\033[2K"
#define DIM(text) "\033[2m" text "\033[0m"

#define GLANCE WEIR_MS(40)

struct weir_top_screen {
    weir_scope *scope;
    const weir_top_picture *picture;
    int first_line; /* how far it is scrolled */
    bool has_keys;
    struct termios cooked;
    int signals;
    sigset_t earlier_mask;
};

static struct winsize size(void)
{
    struct winsize window = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
    return window.ws_row && window.ws_col ? window : (struct winsize){.ws_row = 24, .ws_col = 80};
}

int weir_top_columns(void)
{
    return size().ws_col;
}

bool weir_top_wants_colour(void)
{
    const char *refusal = getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) && !(refusal && *refusal);
}

/* ---- Drawing ---- */

static int count_lines(const char *text)
{
    int count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

/* What lies beyond the right edge is left out, but for its changes of colour. */
static void draw_line(int row, const char *line)
{
    int room = size().ws_col;
    bool is_escape = false;

    printf("\033[%dH" CLEAR_LINE, row + 1);
    for (; *line; line++) {
        is_escape |= *line == '\033';
        room -= !is_escape && (*line & 0xc0) != 0x80;
        if (is_escape || room >= 0)
            putchar(*line);
        is_escape &= *line != 'm';
    }
}

static void draw_lines(weir_top_screen *self, char *text, int rows)
{
    int hidden = count_lines(text) - rows;

    if (self->first_line > hidden)
        self->first_line = hidden;
    if (self->first_line < 0)
        self->first_line = 0;
    for (int line = -self->first_line; line < rows; line++) {
        const char *contents = text ? strsep(&text, "\n") : "";
        if (line >= 0)
            draw_line(line, contents);
    }
    draw_line(rows, hidden > 0 ? DIM("q quits; the arrows, space and b scroll") : DIM("q quits"));
}

static void draw(weir_top_screen *self)
{
    weir_buffer text = {0};

    if (self->picture)
        weir_top_write_tables(&text, self->picture, size().ws_col, weir_top_wants_colour());
    else
        weir_buffer_printf(&text, "Measuring...\n");
    draw_lines(self, weir_buffer_text(&text), size().ws_row - 1);
    fflush(stdout);
    weir_buffer_free(&text);
}

void weir_top_show_on_screen(weir_top_screen *screen, const weir_top_picture *picture)
{
    screen->picture = picture;
    draw(screen);
}

/* ---- The terminal's modes ---- */

static void enter(weir_top_screen *self)
{
    self->has_keys = tcgetattr(STDIN_FILENO, &self->cooked) == 0;
    if (self->has_keys) {
        struct termios raw = self->cooked;
        raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        raw.c_cc[VMIN] = raw.c_cc[VTIME] = 0;
        tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    }
    fputs(ENTER, stdout);
    draw(self);
}

static void leave(const weir_top_screen *self)
{
    fputs(LEAVE, stdout);
    fflush(stdout);
    if (self->has_keys)
        tcsetattr(STDIN_FILENO, TCSAFLUSH, &self->cooked);
}

static void close_screen(void *context)
{
    weir_top_screen *self = context;
    leave(self);
    close(self->signals);
    pthread_sigmask(SIG_SETMASK, &self->earlier_mask, NULL);
}

/* ---- Keys and signals. Each returns false to quit. ---- */

static bool take_keys(weir_top_screen *self)
{
    char keys[64] = "";
    if (read(STDIN_FILENO, keys, sizeof keys - 1) <= 0)
        return false; /* the terminal has gone */

    int page = size().ws_row - 2;
    for (const char *key = keys; *key; key++) {
        if (*key == 'q' || *key == 'Q')
            return false;
        /* The arrows, Page Up and Page Down send sequences with an A, a B, a 5 and a 6. */
        self->first_line += (strchr("jB", *key) != NULL) - (strchr("kA", *key) != NULL);
        self->first_line += page * ((strchr(" 6", *key) != NULL) - (strchr("b5", *key) != NULL));
    }
    draw(self);
    return true;
}

static bool take_signal(weir_top_screen *self)
{
    struct signalfd_siginfo signal;
    if (read(self->signals, &signal, sizeof signal) != sizeof signal)
        return true;

    if (signal.ssi_signo == SIGTSTP) {
        leave(self);
        raise(SIGSTOP);
        enter(self);
    } else if (signal.ssi_signo == SIGWINCH) {
        draw(self);
    }
    return signal.ssi_signo == SIGTSTP || signal.ssi_signo == SIGWINCH;
}

static void glance(void *context, weir_value tick)
{
    weir_top_screen *self = context;
    struct pollfd keys = {self->has_keys ? STDIN_FILENO : -1, POLLIN};

    if (!take_signal(self) || (poll(&keys, 1, 0) > 0 && !take_keys(self)))
        weir_scope_end(self->scope);
}

weir_top_screen *weir_top_open_screen(weir_scope *scope)
{
    static const int taken[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH};
    weir_top_screen *self = weir_scope_alloc(scope, sizeof *self);
    sigset_t signals;

    sigemptyset(&signals);
    for (size_t i = 0; i < WEIR_COUNT(taken); i++)
        sigaddset(&signals, taken[i]);
    pthread_sigmask(SIG_BLOCK, &signals, &self->earlier_mask);
    self->signals = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
    self->scope = scope;

    setvbuf(stdout, NULL, _IOFBF, 1 << 16); /* a frame goes in one piece */
    enter(self);
    weir_scope_defer(scope, close_screen, self);
    weir_flux_subscribe(weir_flux_interval(GLANCE), scope,
                        &(weir_subscriber){self, .next = glance});
    return self;
}
