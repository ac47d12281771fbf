#pragma once

/* strtod(), whatever the program's locale. */
double weir_strtod(const char *text);
