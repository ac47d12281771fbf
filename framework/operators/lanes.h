/* Splitting a stream into *lanes*, which are its windows or groups.
 *
 *     source --> feed --> lane --> its subscriber
 *                    \--> lane --> its subscriber
 *                splitter, whose items are the lanes --> downstream
 *
 * The source is the input of a member, the *feed*, which outlives the splitter while an open lane
 * has a subscriber. An item counts against the read-ahead until it leaves its lane. The exception
 * is a lane that has gone downstream and has no subscriber: that may never come. */
#pragma once

#include "operators/dict.h"
#include "operators/outbox.h"

typedef struct weir_splitter weir_splitter;

/* A recipe, but one with state, which only its loop touches until the last reference goes. */
typedef struct weir_lane {
    weir_flux flux;
    const weir_loop *loop;
    weir_value key; /* kept */
    int64_t left;   /* the items that a window has room for */

    weir_splitter *splitter; /* which lists it and holds a reference, until it has no more to do */
    struct weir_lane *next, **link;
    weir_outbox *subscriber;
    weir_queue items; /* until there is a subscriber */
    weir_error *error;
    int64_t counted; /* how many of its newest items count against the read-ahead */
    bool delivered, claimed, closed;
} weir_lane;

struct weir_splitter {
    weir_stage stage;
    weir_stage *feed; /* NULL once it has ended */
    weir_lane *lanes;
    weir_queue waiting; /* lanes, as values, that have not gone downstream */
    int64_t room;       /* the read-ahead, less the items that count against it */
    int64_t asked;
    int64_t watched;      /* open lanes that have a subscriber */
    bool expects_request; /* a group was cancelled, so the subscriber may soon take another */

    weir_dict groups;   /* pointers to the open lanes, by key; */
    weir_queue windows; /* or by age */
    weir_timer timer;
    int64_t position;
};

/* Makes the feed, of `kind`, which has an operator's `next` and the four hooks after this. */
void weir_splitter_open(weir_splitter *splitter, const weir_operator *kind, int64_t read_ahead);
void weir_feed_complete(weir_stage *feed);
void weir_feed_error(weir_stage *feed, const weir_error *error);
void weir_feed_pump(weir_stage *feed);
void weir_feed_leave(weir_stage *feed);

/* The splitter's hooks. Whoever opens, fills or closes a lane calls the pump afterwards. */
void weir_splitter_pump(weir_stage *stage);
void weir_splitter_stop(weir_stage *stage);

static inline weir_splitter *weir_splitter_of(const weir_stage *feed)
{
    return (weir_splitter *)weir_stage_down(feed);
}

/* Whether the pump has anything to do. It spares most items the call. */
static inline bool weir_splitter_has_work(const weir_splitter *splitter)
{
    return splitter->waiting.count > 0 || splitter->asked <= WEIR_READ_AHEAD / 2;
}

/* The lane is valid until it is closed, or the feed ends. The splitter has not ended. */
weir_lane *weir_lane_open(weir_splitter *splitter, weir_value key);
void weir_lane_close(weir_lane *lane);
void weir_lane_queue(weir_lane *lane, weir_value item); /* private */

static inline void weir_lane_send(weir_lane *lane, weir_value item)
{
    if (WEIR_UNLIKELY(!lane->subscriber)) {
        weir_lane_queue(lane, item);
    } else if (weir_outbox_offer(lane->subscriber, item)) {
        lane->counted++;
        lane->splitter->room--;
    }
}
