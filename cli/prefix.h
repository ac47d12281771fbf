/* Where Weir is installed: the folder above the one that holds this program. */
#pragma once

/* The path of `relative` under it, for the caller to free. */
char *weir_cli_installed(const char *relative);

/* Lets the build commands that this process starts find that Weir, wherever it is. */
void weir_cli_export_prefix(void);
