// The terminal, through ncurses. Any text is safe to draw, and nothing is drawn beyond its edge.
#ifndef DUNLIN_TOOLS_DUNLIN_TOP_TERMINAL_H
#define DUNLIN_TOOLS_DUNLIN_TOP_TERMINAL_H

#define NCURSES_WIDECHAR 1
#include <curses.h>

#include "agent/base/text.h"
#include "tools/dunlin/support/messages.h"

// Fails, and says why, unless standard input and output are a terminal that will do.
enum status terminal_open(void);
void terminal_close(void);

struct pen {
  int row;
  int column;
};

// Each moves the pen on.
void pen_write(struct pen *pen, attr_t style, struct text text);
__attribute__((format(printf, 3, 4))) void pen_format(struct pen *pen, attr_t style,
                                                      const char *format, ...);

// Goes on in the rows below, as far as there are any.
void pen_write_wrapped(struct pen *pen, struct text text);

// These fill exactly `width` columns. A name that is too long loses its start, which tells least.
void pen_write_name(struct pen *pen, attr_t style, int width, struct text name);
void pen_write_number(struct pen *pen, attr_t style, int width, const char *number);

// How many columns it takes.
int terminal_width_of(struct text text);

#endif
