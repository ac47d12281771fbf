/* tests/deploy/cluster/ holds the checks that need a Kubernetes API server or root. */
#include "deployment.h"

#include <stdlib.h>
#include <yaml.h>

#define CONTAINER "spec.template.spec.containers.0."
#define SECRET "cert=/etc/weir/tls/tls.crt&key=/etc/weir/tls/tls.key"
#define MUTUAL SECRET "&ca=/etc/weir/tls/ca.crt"

static const char shop[] =
    "name: shop\n"
    "services:\n"
    "  Order_Book: {run: build/orders, replicas: 2, grace: 20s, config: {tax.rate: 0.2}}\n"
    "  billing: {run: build/billing, needs: Order_Book, listen: 'tcp://127.0.0.1:7100'}\n"
    "  web: {run: build/web, needs: billing, listen: 'http://127.0.0.1:80'}\n";

static char *export(const char *platform, const char *manifest)
{
    write_manifest(manifest);
    return run(0, "weir export %s --out out", platform);
}

static yaml_node_t *child_of(yaml_document_t *document, const yaml_node_t *node, const char *key)
{
    if (node->type == YAML_SEQUENCE_NODE) {
        const yaml_node_item_t *item = node->data.sequence.items.start + strtol(key, NULL, 10);
        return item < node->data.sequence.items.top ? yaml_document_get_node(document, *item)
                                                    : NULL;
    }
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        if (!strcmp((char *)yaml_document_get_node(document, pair->key)->data.scalar.value, key))
            return yaml_document_get_node(document, pair->value);
    }
    return NULL;
}

/* The value at a dotted path in the service's Deployment, as a YAML parser reads it. */
static const char *value_at(const char *service, const char *path)
{
    const char *source = read_file(scratch(text("out/%s.yaml", service)));
    yaml_parser_t parser;
    yaml_document_t document;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)source, strlen(source));
    ck_assert_msg(yaml_parser_load(&parser, &document), "%s", parser.problem);

    const yaml_node_t *node = yaml_document_get_root_node(&document);
    for (char *rest = text("%s", path); rest && node;)
        node = child_of(&document, node, strsep(&rest, "."));
    const char *value = node ? text("%s", node->data.scalar.value) : "(absent)";
    yaml_document_delete(&document);
    yaml_parser_delete(&parser);
    return value;
}

TEST(pods_find_each_other_by_dns_and_speak_tls)
{
    const char *advice = export("kubernetes", shop);

    ck_assert_str_eq(value_at("order-book", "spec.replicas"), "2");
    ck_assert_str_eq(value_at("order-book", "spec.template.spec.terminationGracePeriodSeconds"),
                     "32");
    ck_assert_str_eq(value_at("order-book", CONTAINER "command.0"), "/app/build/orders");
    ck_assert_str_eq(value_at("order-book", CONTAINER "args.1"), "tls://0.0.0.0:7000?" MUTUAL);
    ck_assert_str_eq(value_at("billing", CONTAINER "env.0.name"), "WEIR_ADDRESS_ORDER_BOOK");
    ck_assert_str_eq(value_at("billing", CONTAINER "env.0.value"), "tls://order-book:7000?" MUTUAL);
    ck_assert_str_eq(value_at("web", CONTAINER "env.0.value"), "tls://billing:7100?" MUTUAL);
    ck_assert_str_eq(value_at("web", CONTAINER "args.1"), "https://0.0.0.0:80?" SECRET);
    ck_assert_str_eq(value_at("web", CONTAINER "args.5"), "http://0.0.0.0:9090?admin");
    ck_assert_str_eq(value_at("web", CONTAINER "image"), "shop:latest");
    ck_assert_str_eq(value_at("web", "spec.template.spec.volumes.1.secret.secretName"), "shop-tls");
    assert_contains(read_file(scratch("out/billing.yaml")), "clusterIP: None");
    assert_contains(advice, "the program build/orders, which is not built yet");
    assert_contains(advice, "docker build -t shop:latest -f out/Dockerfile ");
    assert_contains(advice, "DNS names order-book, billing, web");
}

TEST(plaintext_needs_no_secret)
{
    ck_assert_ptr_null(strstr(export("kubernetes", text("plaintext: true\n%s", shop)), "Secret"));
    ck_assert_str_eq(value_at("billing", CONTAINER "args.1"), "tcp://0.0.0.0:7100?plaintext");
    ck_assert_str_eq(value_at("web", CONTAINER "env.0.value"), "tcp://billing:7100");
    ck_assert_ptr_null(strstr(read_file(scratch("out/web.yaml")), "secret"));
}

TEST(the_image_brings_in_outside_programs_and_leaves_keys_out)
{
    const char *advice = export("kubernetes", "{tls: {cert: a.crt, key: 'my [key]'},\n"
                                              " services: {a: {run: bench-server}}}");

    ck_assert_str_eq(value_at("a", CONTAINER "command.0"), "/opt/a/bench-server");
    assert_contains(read_file(scratch("out/Dockerfile")),
                    "COPY --from=program-a [\"bench-server\", \"/opt/a/bench-server\"]\n");
    assert_contains(advice, "program-a=");
    assert_contains(read_file(scratch("out/Dockerfile.dockerignore")), "\n/my*key*\n");
}

#define ODD_IN_YAML "\"a \\\"b\\\" 'c' \\\\ $(X) ${Y} %i #: é\\u2028\\u0085\\nUser=root\""

static const char odd_manifest[] = "{name: shop, services: {a: {run: [/bin/true, " ODD_IN_YAML
                                   ", ';', '', 'no'], env: {ODD: " ODD_IN_YAML "}}}}";

TEST(text_stays_text_in_kubernetes)
{
    const char *unexpanded = "a \"b\" 'c' \\ $$(X) $${Y} %i #: é\xe2\x80\xa8\xc2\x85\nUser=root";

    export("kubernetes", odd_manifest);
    ck_assert_str_eq(value_at("a", CONTAINER "args.0"), unexpanded);
    ck_assert_str_eq(value_at("a", CONTAINER "args.2"), "");
    ck_assert_str_eq(value_at("a", CONTAINER "env.2.value"), unexpanded);
    assert_contains(read_file(scratch("out/a.yaml")), "- \"no\"\n");
}

/* What systemd makes of the units. It must have no complaint. */
static const char *as_systemd_reads(const char *units)
{
    ck_assert_str_eq(run(0, "cd out && systemd-analyze verify ./*"), "");
    return run(0, "cd out && SYSTEMD_LOG_LEVEL=debug systemd-analyze verify %s 2>/dev/null", units);
}

TEST(text_stays_text_in_systemd)
{
    export("systemd", odd_manifest);
    const char *unit = as_systemd_reads("./shop-a.service");

    assert_contains(
        unit, "Environment: ODD=a \"b\" 'c' \\ $(X) ${Y} %i #: é\xe2\x80\xa8\xc2\x85\nUser=root\n");
    assert_contains(unit, "\\$\\$(X) \\$\\${Y} %i #: é");
    assert_contains(unit, "\\nUser=root\" \";\" \"\" no\n");
}

TEST(units_have_ordering_readiness_a_watchdog_and_restart_limits)
{
    run(0, "mkdir '100%% mine'");
    export("systemd", "name: shop\n"
                      "max_restarts: 3\n"
                      "services:\n"
                      "  db: {run: sleep 100, ready: {tcp: 5432}}\n"
                      "  cache: {run: sleep 100 | cat, ready: {command: test -e $HOME}}\n"
                      "  migrate: {run: 'true', ready: finished, needs: db}\n"
                      "  orders: {run: bench-server, replicas: 2, needs: [migrate, cache]}\n"
                      "  web: {run: bench-server, needs: [orders, db], dir: 100% mine,\n"
                      "        listen: 'tcp://127.0.0.1:7000'}\n");
    const char *web = as_systemd_reads("./shop-web.service");

    assert_contains(web, "After: shop-orders@2.service");
    assert_contains(web, "Wants: shop-db.service");
    assert_contains(web, "Type: notify\n");
    assert_contains(web, "Restart: always\n");
    assert_contains(web, "WatchdogSec: 15s\n");
    assert_contains(web, "TimeoutStopSec: 12s\n");
    assert_contains(web, text("WorkingDirectory: %s\n", scratch("100% mine")));
    assert_contains(web, "WEIR_LISTEN=ipc:///run/shop-web.1/sock,tcp://127.0.0.1:7000\n");
    assert_contains(web, "WEIR_ADDRESS_DB=tcp://127.0.0.1:5432\n");
    assert_contains(web, "_ORDERS=ipc:///run/shop-orders.1/sock,ipc:///run/shop-orders.2/sock\n");
    assert_contains(read_file(scratch("out/shop-web.service")), "StartLimitBurst=4\n");

    const char *second = as_systemd_reads("./shop-orders@2.service");
    assert_contains(second, "WEIR_LISTEN=ipc:///run/shop-orders.2/sock\n");
    assert_contains(second, "Requires: shop-migrate.service");
}

#define SERVICE "services:\n  a:\n    run: ./a\n"

static const struct {
    const char *platform, *manifest, *refusal;
} unfaithful[] = {
    {"kubernetes", SERVICE "strategy: one_for_all\n", ":4: it restarts each service by itself"},
    {"kubernetes", SERVICE "max_restarts: 3\n", ":4: it has no limit on restarts"},
    {"kubernetes", SERVICE "    listen: ipc:///tmp/a\n", ":4: ipc:///tmp/a is a file"},
    {"kubernetes", SERVICE "    listen: ['tcp://[::1]:1', 'tcp://127.0.0.1:1']\n", "one port 1"},
    {"kubernetes", SERVICE "    ready: {tcp: 5432}\n", ":2: \"a\" is not a Weir service"},
    {"kubernetes", SERVICE "    restart: transient\n", "must be permanent"},
    {"kubernetes", SERVICE "    dir: /\n", ":4: / is outside the project's folder"},
    {"kubernetes", SERVICE "    env: {'a b': c}\n", "no variable called \"a b\""},
    {"kubernetes", SERVICE "  b: {run: ./b > log}\n", ":4: this \"run\" needs a shell"},
    {"kubernetes", SERVICE "  3d: {run: ./b}\n", ":4: the name \"3d\" must start with a letter"},
    {"systemd", SERVICE "    main: true\n", "leave it out with --skip a"},
    {"systemd", SERVICE "max_backoff: 1s\n", ":4: its wait before a restart does not grow"},
    {"systemd", SERVICE "    env: {a.b: c}\n", "no variable called \"a.b\""},
    {"systemd", SERVICE "    dir: \"x\\nUser=root\"\n", ":4: a unit cannot name the path"},
};

TEST_EACH(what_cannot_be_exported_faithfully_is_an_error, WEIR_COUNT(unfaithful))
{
    write_manifest(unfaithful[round].manifest);
    assert_contains(run(2, "weir export %s --out out", unfaithful[round].platform),
                    unfaithful[round].refusal);
    ck_assert_int_ne(access(scratch("out"), F_OK), 0);
}

TEST(a_skipped_service_is_still_called_by_its_name)
{
    write_manifest(SERVICE "    needs: db\n  db: {run: postgres, ready: {tcp: 5432}}\n");
    run(0, "weir export kubernetes --out out --skip db --image r.example:5000/a:1 --secret mine");

    ck_assert_str_eq(value_at("a", CONTAINER "env.0.value"), "tcp://db:5432");
    ck_assert_str_eq(value_at("a", CONTAINER "image"), "r.example:5000/a:1");
    ck_assert_str_eq(run(0, "LC_ALL=C ls out"), "Dockerfile\nDockerfile.dockerignore\na.yaml\n");
}

TEST(an_export_replaces_the_last_and_nothing_else)
{
    export("kubernetes", shop);
    write_file(scratch("out/mine.yaml"), "mine");
    export("kubernetes", "name: shop\n" SERVICE);
    ck_assert_str_eq(run(0, "ls out/*.yaml"), "out/a.yaml\nout/mine.yaml\n");

    write_manifest("{name: shop, services: {mine: {run: ./a}}}");
    assert_contains(run(4, "weir export kubernetes --out out"), "out/mine.yaml is in the way");
    ck_assert_str_eq(read_file(scratch("out/mine.yaml")), "mine");
}
