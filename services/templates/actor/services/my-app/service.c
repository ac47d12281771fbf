#include "service.h"

#include "my_app.weir.h"

enum {
    MOST_PLAYERS = 1000
};

/* The service is an actor: one handler runs at a time, so its state needs no lock. */
struct board {
    weir_scope *scope;
    weir_topic *changes;
    MyApp__Score scores[MOST_PLAYERS];
    size_t players;
};

static MyApp__Score *find_or_add(struct board *self, const char *player)
{
    for (size_t i = 0; i < self->players; i++)
        if (strcmp(self->scores[i].player, player) == 0)
            return &self->scores[i];
    if (self->players == MOST_PLAYERS)
        return NULL;

    MyApp__Score *score = &self->scores[self->players++];
    *score = MY_APP_SCORE(.player = weir_scope_format(self->scope, "%s", player));
    return score;
}

static weir_mono *add(void *state, weir_call *call, const MyApp__Score *request)
{
    struct board *self = state;
    MyApp__Score *score = find_or_add(self, request->player);
    if (!score)
        return weir_mono_error(WEIR_RESOURCE_EXHAUSTED, "the board has %d players", MOST_PLAYERS);

    score->points += request->points;
    weir_topic_publish(self->changes, weir_string(score->player), weir_message(score));
    return weir_mono_just(weir_message(score));
}

static weir_flux *watch(void *state, weir_call *call, const MyApp__WatchRequest *request)
{
    struct board *self = state;
    return weir_topic_flux(self->changes);
}

static weir_mono *start(void *state, weir_scope *scope)
{
    struct board *self = state;
    self->scope = scope;
    self->changes = weir_topic_new(scope, &(weir_topic_options){.history = 1});
    return NULL;
}

const weir_service service = {
    .state_size = sizeof(struct board),
    .start = start,
    .endpoints = {MY_APP_BOARD_ENDPOINTS(.add = add, .watch = watch)},
};
