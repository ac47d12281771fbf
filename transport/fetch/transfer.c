/* One request, as a stage. Its input is the body to send, an item at a time, and its output the
 * body received. Each direction has a buffer, and libcurl is paused while that is empty or full. */
#include "fetch/request.h"

#include "io/bytes.h"

enum {
    DOWNLOAD_PAUSES_AT = 256 << 10
};

struct weir_fetched {
    CURL *easy;
};

struct transfer {
    weir_transfer base;
    struct curl_slist *headers;
    weir_timer idle;
    weir_buffer download, upload;
    size_t uploaded;     /* of `upload` */
    int paused;          /* CURLPAUSE_RECV and CURLPAUSE_SEND */
    const char *refusal; /* why a redirect is not followed */
    bool was_sent, was_secure, has_head, has_told_head;
    bool awaits_item, has_all_items;
    char cause[CURL_ERROR_SIZE];
};

static const weir_fetch_recipe *recipe_of(const struct transfer *self)
{
    return self->base.stage.recipe;
}

static void fail(struct transfer *self, weir_code code, const char *cause)
{
    weir_stage_fail(&self->base.stage, weir_fetch_error(recipe_of(self), code, cause));
}

int weir_fetched_status(const weir_fetched *response)
{
    long status = 0;
    curl_easy_getinfo(response->easy, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

const char *weir_fetched_header(const weir_fetched *response, const char *name)
{
    struct curl_header *header;
    bool found = curl_easy_header(response->easy, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK;
    return found ? header->value : NULL;
}

/* ---- libcurl's callbacks ---- */

/* libcurl sends any request again if a reused connection closes without a reply, and takes the
 * caller's headers wherever a redirect leads. */
static int before_sending(void *context, char *peer, char *own, int peer_port, int own_port)
{
    struct transfer *self = context;
    char *url;
    curl_easy_getinfo(self->base.easy, CURLINFO_EFFECTIVE_URL, &url);
    bool is_secure = strncasecmp(url, "https:", strlen("https:")) == 0;

    if (self->was_secure && !is_secure)
        self->refusal = "it was redirected from https to http";
    else if (self->was_sent && weir_fetch_would_leak_to(recipe_of(self), url))
        self->refusal = "it was redirected to another host, which its headers are not meant for";
    if (self->refusal || (self->was_sent && !weir_fetch_is_idempotent(recipe_of(self))))
        return CURL_PREREQFUNC_ABORT;
    self->was_sent = true;
    self->was_secure = is_secure;
    return CURL_PREREQFUNC_OK;
}

/* A redirect's head may not be the last, so that is known only from what follows it. */
static size_t on_header(char *line, size_t one, size_t size, void *context)
{
    struct transfer *self = context;
    int status = weir_fetched_status(&(weir_fetched){self->base.easy});

    if ((*line == '\r' || *line == '\n') && status >= 200 && status / 100 != 3) {
        self->has_head = true;
        weir_stage_schedule(&self->base.stage);
    }
    return size;
}

static size_t on_download(char *data, size_t one, size_t size, void *context)
{
    struct transfer *self = context;

    self->has_head = true;
    weir_stage_schedule(&self->base.stage);
    if (self->download.size >= DOWNLOAD_PAUSES_AT) {
        self->paused |= CURLPAUSE_RECV;
        return CURL_WRITEFUNC_PAUSE;
    }
    weir_buffer_append(&self->download, data, size);
    return size;
}

static size_t on_upload(char *room, size_t one, size_t size, void *context)
{
    struct transfer *self = context;
    size_t left = self->upload.size - self->uploaded;

    weir_stage_schedule(&self->base.stage);
    if (left == 0 && self->has_all_items)
        return 0;
    if (left == 0) {
        self->paused |= CURLPAUSE_SEND;
        return CURL_READFUNC_PAUSE;
    }
    size = size < left ? size : left;
    memcpy(room, self->upload.data + self->uploaded, size);
    self->uploaded += size;
    return size;
}

/* ---- The body to send ---- */

static void transfer_next(weir_stage *stage, weir_value item)
{
    struct transfer *self = (struct transfer *)stage;
    weir_bytes bytes = weir_as_content(item);

    if (weir_stage_raised(stage))
        return;
    weir_buffer_append(&self->upload, bytes.data, bytes.size);
    self->awaits_item = false;
    weir_stage_schedule(stage);
}

static void transfer_complete(weir_stage *stage)
{
    ((struct transfer *)stage)->has_all_items = true;
    weir_stage_schedule(stage);
}

static bool needs_item(const struct transfer *self)
{
    return self->base.stage.up && !self->awaits_item && self->uploaded == self->upload.size;
}

/* ---- The response ---- */

static void tell_head(struct transfer *self)
{
    const weir_fetch_recipe *recipe = recipe_of(self);
    weir_fetched response = {self->base.easy};
    int status = weir_fetched_status(&response);

    self->has_told_head = true;
    if (recipe->on_response) {
        recipe->on_response(recipe->context, &response);
        weir_stage_raised(&self->base.stage);
    } else if (status / 100 != 2) {
        snprintf(self->cause, sizeof self->cause, "the server answered %d", status);
        fail(self, weir_code_of_status(status), self->cause);
    }
}

static void finish(struct transfer *self)
{
    CURLcode result = self->base.result;
    if (result == CURLE_OK)
        weir_stage_complete(&self->base.stage);
    else if (self->refusal)
        fail(self, WEIR_FAILED_PRECONDITION, self->refusal);
    else if (result == CURLE_ABORTED_BY_CALLBACK || result == CURLE_SEND_FAIL_REWIND)
        fail(self, WEIR_UNAVAILABLE,
             "the connection closed without a reply, and the request may have been processed");
    else
        fail(self, weir_code_of_curl(result),
             *self->cause ? self->cause : curl_easy_strerror(result));
}

/* Takes libcurl off pause in each direction that can go on. Its callbacks may run in here. */
static bool resume(struct transfer *self)
{
    int paused = self->paused;
    if (self->download.size == 0)
        paused &= ~CURLPAUSE_RECV;
    if (self->uploaded < self->upload.size || self->has_all_items)
        paused &= ~CURLPAUSE_SEND;
    if (paused == self->paused || self->base.is_done)
        return false;
    self->paused = paused;
    curl_easy_pause(self->base.easy, paused);
    return true;
}

static bool step(weir_stage *stage)
{
    struct transfer *self = (struct transfer *)stage;
    bool has_succeeded = self->base.is_done && self->base.result == CURLE_OK;

    if (!self->has_told_head && (self->has_head || has_succeeded)) {
        tell_head(self);
    } else if (self->download.size > 0 && stage->demand > 0) {
        weir_bytes piece = {self->download.data, self->download.size};
        self->download.size = 0;
        weir_stage_deliver(stage, weir_bytes_value(&piece));
    } else if (self->download.size == 0 && self->base.is_done) {
        finish(self);
    } else if (needs_item(self)) {
        self->upload.size = self->uploaded = 0;
        self->awaits_item = true;
        weir_stage_request(stage, 1);
    } else {
        return resume(self);
    }
    return true;
}

static void on_idle(weir_timer *timer)
{
    fail(WEIR_CONTAINER(timer, struct transfer, idle), WEIR_DEADLINE_EXCEEDED,
         "the server has been silent for too long");
}

/* It runs after any progress. The server is not to blame while libcurl is paused. */
static void transfer_pump(weir_stage *stage)
{
    struct transfer *self = (struct transfer *)stage;

    if (self->base.is_done)
        weir_engine_remove(&self->base);
    weir_stage_drain(stage, step);
    if (stage->ended)
        return;
    weir_time limit = recipe_of(self)->client->options.idle_timeout;
    weir_timer_start(weir_stage_loop(stage), &self->idle,
                     self->paused || self->base.is_done ? WEIR_FOREVER : limit, on_idle);
}

/* ---- Life ---- */

static void transfer_request(weir_stage *stage, int64_t count)
{
    if (((struct transfer *)stage)->download.size > 0)
        transfer_pump(stage);
}

static void transfer_start(weir_stage *stage)
{
    struct transfer *self = (struct transfer *)stage;
    const weir_fetch_recipe *recipe = recipe_of(self);
    CURL *easy = self->base.easy =
        weir_fetch_prepare(recipe, stage->scope->context, &self->headers);

    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, self->cause);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, before_sending);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, self);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, self);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_download);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, self);
    curl_easy_setopt(easy, CURLOPT_READFUNCTION, on_upload);
    curl_easy_setopt(easy, CURLOPT_READDATA, self);

    weir_error *error = weir_engine_add(recipe->client, &self->base);
    if (error) {
        weir_stage_fail(stage, error);
        return;
    }
    if (recipe->flux.source)
        weir_stage_subscribe(stage, recipe->flux.source, 0);
    transfer_pump(stage);
}

static void transfer_stop(weir_stage *stage)
{
    struct transfer *self = (struct transfer *)stage;
    weir_timer_stop(weir_stage_loop(stage), &self->idle);
    weir_engine_remove(&self->base);
}

static void transfer_destroy(weir_stage *stage)
{
    struct transfer *self = (struct transfer *)stage;
    curl_easy_cleanup(self->base.easy);
    curl_slist_free_all(self->headers);
    weir_buffer_free(&self->download);
    weir_buffer_free(&self->upload);
}

const weir_operator weir_fetch_operator = {
    .name = "fetch",
    .size = sizeof(struct transfer),
    .start = transfer_start,
    .next = transfer_next,
    .complete = transfer_complete,
    .pump = transfer_pump,
    .request = transfer_request,
    .stop = transfer_stop,
    .destroy = transfer_destroy,
    .release = weir_fetch_release,
};
