#include "tools/dunlin/top/terminal.h"

#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>
#include <wchar.h>

#include "tools/dunlin/support/printable.h"

enum { ESCAPE_DELAY_MS = 50 };

static SCREEN *screen;

void terminal_close(void) {
  if (screen == NULL) return;
  endwin();
  delscreen(screen);
  screen = NULL;
}

// Like the other commands it writes UTF-8, also in a container that sets no locale.
enum status terminal_open(void) {
  if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
    return FAIL("top needs a terminal; without one, use 'dunlin report DIR --last 5s'");
  }
  setlocale(LC_CTYPE, "");
  if (strcmp(nl_langinfo(CODESET), "UTF-8") != 0) setlocale(LC_CTYPE, "C.UTF-8");
  screen = newterm(NULL, stdout, stdin);
  if (screen == NULL || tigetstr("cup") == NULL) {
    terminal_close();
    const char *kind = getenv("TERM");
    return FAIL("top cannot draw on a terminal of type '%s'; try TERM=xterm",
                kind != NULL ? kind : "");
  }
  at_quick_exit(terminal_close);
  cbreak();
  noecho();
  keypad(stdscr, TRUE);
  set_escdelay(ESCAPE_DELAY_MS);
  curs_set(0);
  return STATUS_DONE;
}

struct wide {
  wchar_t *characters;
  size_t count;
  int width;
};

static struct wide widen(struct text text) {
  struct builder shown = {0};
  printable_add(&shown, text, "");
  struct text bytes = builder_text(&shown);
  struct wide wide = {.characters = allocate(bytes.size + 1, sizeof(wchar_t))};
  for (size_t at = 0; at < bytes.size;) {
    wchar_t character;
    ssize_t size = (ssize_t)mbrtowc(&character, bytes.bytes + at, bytes.size - at, &(mbstate_t){0});
    if (size <= 0 || wcwidth(character) < 0) character = L'?';
    wide.characters[wide.count++] = character;
    wide.width += wcwidth(character);
    at += MAX(size, 1);
  }
  free(shown.bytes);
  return wide;
}

int terminal_width_of(struct text text) {
  struct wide wide = widen(text);
  free(wide.characters);
  return wide.width;
}

// Returns the characters that did not fit.
static const wchar_t *put(struct pen *pen, attr_t style, const wchar_t *characters) {
  int count = 0, column = pen->column;
  for (; characters[count] != L'\0' && column + wcwidth(characters[count]) <= COLS; count++) {
    column += wcwidth(characters[count]);
  }
  attr_set(style, 0, NULL);
  if (count > 0) mvaddnwstr(pen->row, pen->column, characters, count);
  pen->column = characters[count] == L'\0' ? column : COLS;
  return characters + count;
}

static void pad_to(struct pen *pen, attr_t style, int column) {
  while (pen->column < MIN(column, COLS)) put(pen, style, L" ");
}

void pen_write(struct pen *pen, attr_t style, struct text text) {
  struct wide wide = widen(text);
  put(pen, style, wide.characters);
  free(wide.characters);
}

void pen_write_wrapped(struct pen *pen, struct text text) {
  struct wide wide = widen(text);
  for (const wchar_t *rest = wide.characters; *rest != L'\0' && pen->row < LINES;) {
    rest = put(pen, A_NORMAL, rest);
    *pen = (struct pen){.row = pen->row + 1};
  }
  free(wide.characters);
}

void pen_format(struct pen *pen, attr_t style, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text;
  if (vasprintf(&text, format, arguments) < 0) out_of_memory();
  va_end(arguments);
  pen_write(pen, style, text_of(text));
  free(text);
}

void pen_write_name(struct pen *pen, attr_t style, int width, struct text name) {
  if (width <= 0) return;
  int end = pen->column + width;
  struct wide wide = widen(name);
  const wchar_t *rest = wide.characters;
  if (wide.width > width) {
    pen_write(pen, style, text_of("…"));
    while (*rest != L'\0' && wide.width >= width) wide.width -= wcwidth(*rest++);
  }
  put(pen, style, rest);
  pad_to(pen, style, end);
  free(wide.characters);
}

void pen_write_number(struct pen *pen, attr_t style, int width, const char *number) {
  pad_to(pen, style, pen->column + width - terminal_width_of(text_of(number)));
  pen_write(pen, style, text_of(number));
}
