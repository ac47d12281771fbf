/* Calling the lab service, in this process or as a program. */
#pragma once

#include "lab.h"
#include "support/process.h"

#define LAB TESTS_DIR "/lab"

/* A probe that has requested `demand`, and lasts as long as the loop. */
weir_probe *watch(weir_flux *flux, int64_t demand);

/* Waits for the only item of a call, which lasts as long as the loop. */
weir_value reply_to(weir_flux *call);
const Lab__Note *note_from(weir_flux *call);

/* Waits for a stream to fail with `code`, and a message that holds `part`. */
const weir_error *expect_failure(weir_probe *probe, weir_code code, const char *part);

/* Sets what weir_config() finds. NULL unsets it. */
void configure(const char *key, const char *value);

/* The address that start_lab() gives to `name`. */
char *lab_url(const char *name);

/* Starts the program, and waits until it listens. `environment` and `arguments` are for a shell. */
process *start_lab(const char *name, const char *environment, const char *arguments);

/* A client of a service of the test kit, or of a URL. */
lab_lab *connect_to(const char *target);

/* Closes the last client of a host in this process, and waits until that has noticed. */
void hang_up(lab_lab *client);

/* A method of Lab that takes a LooseNote. */
const weir_method *loosen(const char *name);

/* A call of Echo whose request is not UTF-8, with `padding` bytes of text. */
weir_flux *undecodable_echo(lab_lab *client, size_t padding);

/* Notes numbered from 0. */
weir_flux *notes(int64_t count);
