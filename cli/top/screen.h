/* The live view: it takes over the terminal, and gives it back as it was. */
#pragma once

#include "top/picture.h"

typedef struct weir_top_screen weir_top_screen;

/* The screen lasts as long as `scope`, and ends it when the user quits. Standard output must be a
 * terminal. Keys are read from standard input, if that is one too. */
weir_top_screen *weir_top_open_screen(weir_scope *scope);

/* Shows `picture`, which must last until the next one. */
void weir_top_show_on_screen(weir_top_screen *screen, const weir_top_picture *picture);

/* Whether standard output takes colours, and how wide it is. */
bool weir_top_wants_colour(void);
int weir_top_columns(void);
