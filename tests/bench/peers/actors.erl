%% The actor workloads in Erlang: bare processes, with no gen_server between them and their mail.
%% erl -noshell -run actors main WORKLOAD THREADS SECONDS. See ../suites/actors.py.
-module(actors).
-export([main/1]).

-define(ROUND_TRIPS, 10000).
-define(MESSAGES_EACH, 500000).
-define(IDLE_ACTORS, 1000000).

main(["idle", _, _]) ->
    Bytes = resident_bytes(),
    Began = seconds(),
    spawn_idle(?IDLE_ACTORS),
    report("seconds", seconds() - Began, "bytes", (resident_bytes() - Bytes) / ?IDLE_ACTORS);
main([Workload, Threads, Seconds]) ->
    {Here, There} = placement(Threads),
    Play = case Workload of
               "ping-pong" -> fun() -> ping_pong(Here, There) end;
               "two-senders" -> fun() -> two_senders(Here, There) end
           end,
    Play(),
    statistics(runtime),
    Began = seconds(),
    Count = repeat(Play, Began + list_to_float(Seconds), 0),
    Elapsed = seconds() - Began,
    {_, CpuMs} = statistics(runtime),
    report("per_second", Count / Elapsed, "cpu_ns", CpuMs * 1.0e6 / Count).

placement("2") -> {[{scheduler, 1}], [{scheduler, 2}]};
placement(_) -> {[], []}.

repeat(Play, Until, Before) ->
    Count = Before + Play(),
    case seconds() < Until of
        true -> repeat(Play, Until, Count);
        false -> Count
    end.

run_until_stopped({_, Monitor}) ->
    receive {'DOWN', Monitor, process, _, Reason} -> normal = Reason end.

ping_pong(Here, There) ->
    Pong = spawn_opt(fun() -> receive Ping -> pong(Ping) end end, There),
    run_until_stopped(spawn_opt(fun() -> Pong ! self(), ping(Pong, 0) end, [monitor | Here])),
    ?ROUND_TRIPS.

ping(Pong, ?ROUND_TRIPS) -> Pong ! stop;
ping(Pong, Count) ->
    Pong ! Count,
    receive Count -> ping(Pong, Count + 1) end.

pong(Ping) ->
    receive
        stop -> ok;
        Ball -> Ping ! Ball, pong(Ping)
    end.

%% A queue off the heap is not copied by the collector, and takes signals in parallel.
two_senders(Here, There) ->
    Options = [monitor, {message_queue_data, off_heap} | Here],
    {Counter, _} = Watched = spawn_opt(fun() -> count(0) end, Options),
    [spawn_opt(fun() -> send(Counter, ?MESSAGES_EACH) end, There) || _ <- [1, 2]],
    run_until_stopped(Watched),
    2 * ?MESSAGES_EACH.

send(_, 0) -> ok;
send(Counter, Left) -> Counter ! 1, send(Counter, Left - 1).

count(2 * ?MESSAGES_EACH) -> ok;
count(Total) -> receive More -> count(Total + More) end.

spawn_idle(0) -> ok;
spawn_idle(Left) -> spawn(fun() -> count(0) end), spawn_idle(Left - 1).

seconds() -> erlang:monotonic_time(nanosecond) / 1.0e9.

resident_bytes() ->
    {ok, Status} = file:read_file("/proc/self/status"),
    {match, [KiB]} = re:run(Status, "VmRSS:\\s*(\\d+)", [{capture, [1], list}]),
    1024 * list_to_integer(KiB).

report(First, FirstValue, Second, SecondValue) ->
    io:format("{\"~s\": ~f, \"~s\": ~f}~n", [First, FirstValue, Second, SecondValue]),
    halt().
