// bench-load and bench-hop in gRPC C++, for Echo and Export, tuned as peers/grpc.cc is: one
// completion-queue thread in each process, and calls and messages that are used again.
#include "../peers/grpc_tuning.h"
#include "load.h"

#include "bench.grpc.pb.h"
#include "traces.grpc.pb.h"

#include <cstring>
#include <optional>
#include <thread>

namespace
{

load job;

struct Echo {
    using Service = bench::Bench;
    using Request = bench::Order;
    using Reply = bench::Order;
    static constexpr auto accept = &Service::AsyncService::RequestEcho;
    static constexpr auto call = &Service::Stub::AsyncEcho;

    static void fill(Request &order)
    {
        order.set_id(1);
        order.set_symbol("ACME");
        order.set_price(0.5);
        order.set_quantity(1);
        order.set_payload(job.payload, job.bytes);
    }

    static const Reply &answer(const Request &order, Reply & /*spare*/)
    {
        return order;
    }

    static uint64_t digest(const Reply &order)
    {
        return order.payload().size();
    }
};

struct Export {
    using Service = traces::Collector;
    using Request = traces::Batch;
    using Reply = traces::Receipt;
    static constexpr auto accept = &Service::AsyncService::RequestExport;
    static constexpr auto call = &Service::Stub::AsyncExport;

    static void fill(Request &batch)
    {
        require(batch.ParseFromArray(job.batch, static_cast<int>(job.batch_size)), "a bad batch");
    }

    static const Reply &answer(const Request &batch, Reply &receipt)
    {
        uint64_t count = 0;

        for (const auto &origin : batch.origins())
            for (const auto &library : origin.libraries())
                for (const auto &span : library.spans())
                    count += span.attributes_size();
        receipt.set_attributes(count);
        return receipt;
    }

    static uint64_t digest(const Reply &receipt)
    {
        return receipt.attributes();
    }
};

bool is_bulk()
{
    return job.bytes + job.batch_size >= BULK_PAYLOAD;
}

template <class Method> struct Outgoing {
    using Stub = typename Method::Service::Stub;

    std::optional<grpc::ClientContext> context;
    std::unique_ptr<grpc::ClientAsyncResponseReader<typename Method::Reply>> reader;
    typename Method::Reply reply;
    grpc::Status status;
    Stub *stub = nullptr;
    int64_t began = 0;

    static Stub *connect()
    {
        return new Stub(open_channel(job.connect, grpc::InsecureChannelCredentials(), is_bulk()));
    }

    void send(const typename Method::Request &request, grpc::CompletionQueue *queue, void *tag)
    {
        reader.reset();
        reader = (stub->*Method::call)(&context.emplace(), request, queue);
        reader->Finish(&reply, &status, tag);
    }
};

template <class Method> struct Incoming {
    enum {
        AWAITED,
        RELAYED,
        ANSWERED
    } state = ANSWERED;
    std::optional<grpc::ServerContext> context;
    std::optional<grpc::ServerAsyncResponseWriter<typename Method::Reply>> writer;
    typename Method::Request request;
    Outgoing<Method> relay;

    void step(typename Method::Service::AsyncService &service, grpc::ServerCompletionQueue *queue)
    {
        if (state == ANSWERED) {
            state = AWAITED;
            writer.reset();
            writer.emplace(&context.emplace());
            (service.*Method::accept)(&*context, &request, &*writer, queue, queue, this);
        } else if (state == AWAITED && relay.stub) {
            state = RELAYED;
            relay.send(request, queue, this);
        } else {
            state = ANSWERED;
            writer->Finish(relay.stub ? relay.reply : Method::answer(request, relay.reply),
                           relay.status, this);
        }
    }
};

template <class Method> void serve()
{
    typename Method::Service::AsyncService service;
    grpc::ServerBuilder builder;
    auto queue = builder.RegisterService(&service).AddCompletionQueue();
    auto *next = job.connect ? Outgoing<Method>::connect() : nullptr;
    std::vector<Incoming<Method>> calls(2 * job.calls + 2); // few, so that they stay in the cache
    void *tag = nullptr;
    bool ok = false;

    listen_on(builder, job.listen, grpc::InsecureServerCredentials(), is_bulk());
    auto server = builder.BuildAndStart();
    require(server != nullptr, "cannot listen");
    for (auto &call : calls) {
        call.relay.stub = next;
        call.step(service, queue.get());
    }
    while (queue->Next(&tag, &ok))
        static_cast<Incoming<Method> *>(tag)->step(service, queue.get());
}

template <class Method> struct Client {
    static inline grpc::CompletionQueue *queue;
    static inline typename Method::Request request;
    static inline std::vector<typename Method::Service::Stub *> stubs;

    static void send(Outgoing<Method> *call, int64_t began)
    {
        call->began = began;
        call->send(request, queue, call);
    }

    static void send_new(int64_t began)
    {
        static size_t sent;
        auto *call = new Outgoing<Method>;

        call->stub = stubs[sent++ % stubs.size()];
        send(call, began);
    }

    static Outgoing<Method> *receive()
    {
        static typename Method::Reply spare;
        static const uint64_t expected = Method::digest(Method::answer(request, spare));
        void *tag = nullptr;
        bool ok = false;

        require(queue->Next(&tag, &ok) && ok, "the queue failed");
        auto *call = static_cast<Outgoing<Method> *>(tag);
        require(call->status.ok(), call->status.error_message().c_str());
        require(Method::digest(call->reply) == expected, "a reply is wrong");
        return call;
    }

    static void run()
    {
        queue = new grpc::CompletionQueue;
        Method::fill(request);
        while (stubs.size() < job.connections)
            stubs.push_back(Outgoing<Method>::connect());
        for (size_t i = 0; i < job.connections; i++) {
            send_new(0);
            delete receive();
        }
        load_start(&job);
        if (job.rate > 0)
            std::thread(load_pace, &job, send_new).detach();
        for (size_t i = 0; job.rate == 0 && i < job.calls; i++)
            send_new(meter_now());
        for (;;) {
            auto *call = receive();
            load_count(1, call->began);
            if (job.rate > 0)
                delete call;
            else
                send(call, meter_now());
        }
    }
};

template <class Method> void run()
{
    if (job.listen)
        serve<Method>();
    else
        Client<Method>::run();
}

} // namespace

int main(int argc, char **argv)
{
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    job = load_parse(argc, argv);
    if (strcmp(job.shape, "export") == 0)
        run<Export>();
    else
        run<Echo>();
}
