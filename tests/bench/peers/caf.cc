// The actor workloads in CAF: bench-caf WORKLOAD THREADS SECONDS. See ../suites/actors.py.
#include <caf/all.hpp>

#include <chrono>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <string>
#include <unistd.h>
#include <vector>

namespace
{

constexpr int round_trips = 10000;
constexpr int messages_each = 500000;
constexpr int burst = 1024;
constexpr int idle_actors = 1000000;

double seconds()
{
    auto now = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration<double>(now).count();
}

// A detached actor has a thread of its own, which is how CAF keeps two actors apart.
template <class... Arguments>
caf::actor spawn(caf::actor_system &system, bool apart, Arguments... arguments)
{
    return apart ? system.spawn<caf::detached>(arguments...) : system.spawn(arguments...);
}

caf::behavior pong(caf::event_based_actor *self)
{
    return {[self](int ball) {
        if (ball + 1 == round_trips)
            self->quit();
        return ball;
    }};
}

caf::behavior ping(caf::event_based_actor *self, const caf::actor &partner)
{
    self->send(partner, 0);
    return {[self, partner](int ball) {
        if (ball + 1 < round_trips)
            self->send(partner, ball + 1);
        else
            self->quit();
    }};
}

int ping_pong(caf::actor_system &system, bool apart)
{
    system.spawn(ping, spawn(system, apart, pong));
    system.await_all_actors_done();
    return round_trips;
}

caf::behavior counter(caf::stateful_actor<int> *self)
{
    self->state = 0;
    return {[self](int more) {
        if ((self->state += more) == 2 * messages_each)
            self->quit();
    }};
}

// With no sender, a message counts no reference and gets no reply. Bursts keep the queue in cache.
caf::behavior sender(caf::event_based_actor *self, const caf::actor &target)
{
    self->anon_send(self, messages_each);
    return {[self, target](int left) {
        for (int i = 0; i < burst && left > 0; i++, left--)
            self->anon_send(target, 1);
        if (left > 0)
            caf::anon_send(self, left);
        else
            self->quit();
    }};
}

int two_senders(caf::actor_system &system, bool apart)
{
    caf::actor target = spawn(system, apart, counter);
    system.spawn(sender, target);
    system.spawn(sender, target);
    system.await_all_actors_done();
    return 2 * messages_each;
}

template <class Play> void repeat(Play play, double length)
{
    double began = seconds(), count = 0;
    std::clock_t cpu = std::clock();
    do
        count += play();
    while (seconds() - began < length);
    std::printf("{\"per_second\": %f, \"cpu_ns\": %f}\n", count / (seconds() - began),
                static_cast<double>(std::clock() - cpu) / CLOCKS_PER_SEC * 1e9 / count);
}

double resident_bytes()
{
    double size = 0, resident = 0;
    std::ifstream("/proc/self/statm") >> size >> resident;
    return resident * static_cast<double>(sysconf(_SC_PAGESIZE));
}

// These are not even started, and the handles that keep them alive are not counted.
void idle(caf::actor_system &system)
{
    std::vector<caf::actor> actors(idle_actors);
    double bytes = resident_bytes(), began = seconds();
    for (caf::actor &actor : actors)
        actor = system.spawn<caf::lazy_init>(counter);
    std::printf("{\"seconds\": %f, \"bytes\": %f}\n", seconds() - began,
                (resident_bytes() - bytes) / idle_actors);
    std::fflush(stdout);
    _exit(0);
}

} // namespace

int main(int argc, char **argv) // NOLINT(bugprone-exception-escape)
{
    if (argc != 4) {
        std::fputs("usage: bench-caf ping-pong|two-senders|idle 1|2|any SECONDS\n", stderr);
        return 2;
    }
    std::string workload = argv[1], threads = argv[2];
    caf::actor_system_config config;
    config.set("scheduler.max-threads", threads == "any" ? 2 : 1);
    caf::actor_system system{config};

    auto play = workload == "ping-pong" ? ping_pong : two_senders;
    if (workload == "idle")
        idle(system);
    else
        repeat([&] { return play(system, threads == "2"); }, std::stod(argv[3]));
    return 0;
}
