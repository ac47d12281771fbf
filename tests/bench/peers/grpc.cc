// gRPC C++ at its fastest. Echo runs on one completion-queue thread with reused calls; Download
// uses the synchronous API with buffer hints. A server offers only the method of its workload, as
// the synchronous API's threads would otherwise take events away from the completion queue.
#include "grpc_tuning.h"
#include "workload.h"

#include "bench.grpc.pb.h"

#include <fstream>
#include <optional>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace
{

using bench::Bench;
using bench::Count;
using bench::Order;

workload job;

bool is_bulk()
{
    return job.payload_bytes == BULK_PAYLOAD;
}

std::string read_file(const char *path)
{
    std::ifstream file(path);
    std::ostringstream text;
    require(file && text << file.rdbuf(), "cannot read a certificate or key");
    return text.str();
}

Order first_order()
{
    Order order;
    order.set_symbol("ACME");
    order.set_payload(job.payload, job.payload_bytes);
    return order;
}

void number(Order &order, uint64_t id)
{
    order.set_id(id);
    order.set_price(static_cast<double>(id) * 0.5);
    order.set_quantity(id % 1000);
}

void check(const Order &order, uint64_t id)
{
    require(order.id() == id && order.payload().size() == job.payload_bytes &&
                order.symbol() == "ACME",
            "a reply is wrong");
}

class DownloadService final : public Bench::Service
{
    grpc::Status Download(grpc::ServerContext * /*context*/, const Count *count,
                          grpc::ServerWriter<Order> *writer) override
    {
        const uint64_t batch = is_bulk() ? 6 : 256;
        Order order = first_order();

        for (uint64_t id = 0; id < count->n(); id++) {
            grpc::WriteOptions options;
            if (id % batch != 0)
                options.set_buffer_hint();
            number(order, id);
            if (!writer->Write(order, options))
                break;
        }
        return grpc::Status::OK;
    }
};

struct ServerCall {
    std::optional<grpc::ServerContext> context;
    std::optional<grpc::ServerAsyncResponseWriter<Order>> writer;
    Order order;
    bool answered = false;

    void post(Bench::AsyncService &service, grpc::ServerCompletionQueue *queue)
    {
        writer.reset();
        writer.emplace(&context.emplace());
        answered = false;
        service.RequestEcho(&*context, &order, &*writer, queue, queue, this);
    }
};

void serve_echo(grpc::ServerBuilder &builder)
{
    Bench::AsyncService service;
    auto queue = builder.RegisterService(&service).AddCompletionQueue();
    auto server = builder.BuildAndStart();
    std::vector<ServerCall> calls(size_t{4} * MOST_IN_FLIGHT);
    void *tag = nullptr;
    bool ok = false;

    require(server != nullptr, "cannot listen");
    for (ServerCall &call : calls)
        call.post(service, queue.get());
    while (queue->Next(&tag, &ok)) {
        auto *call = static_cast<ServerCall *>(tag);
        if (ok && !std::exchange(call->answered, true))
            call->writer->Finish(call->order, grpc::Status::OK, call);
        else
            call->post(service, queue.get());
    }
}

void serve_download(grpc::ServerBuilder &builder)
{
    DownloadService service;
    auto server = builder.RegisterService(&service).BuildAndStart();

    require(server != nullptr, "cannot listen");
    server->Wait();
}

std::shared_ptr<grpc::ServerCredentials> server_credentials()
{
    if (job.certificate == nullptr)
        return grpc::InsecureServerCredentials();
    grpc::SslServerCredentialsOptions options;
    options.pem_key_cert_pairs.push_back({read_file(job.key), read_file(job.certificate)});
    return grpc::SslServerCredentials(options);
}

void serve()
{
    grpc::ServerBuilder builder;

    listen_on(builder, job.url, server_credentials(), is_bulk());
    if (job.in_flight > 0)
        serve_echo(builder);
    else
        serve_download(builder);
}

struct ClientCall {
    std::optional<grpc::ClientContext> context;
    std::unique_ptr<grpc::ClientAsyncResponseReader<Order>> reader;
    Order request = first_order();
    Order reply;
    grpc::Status status;
    int64_t sent_at = 0;

    void send(Bench::Stub &stub, grpc::CompletionQueue &queue, uint64_t id, int64_t now)
    {
        sent_at = now;
        number(request, id);
        reader.reset();
        reader = stub.AsyncEcho(&context.emplace(), request, &queue);
        reader->Finish(&reply, &status, this);
    }
};

void call_echo(Bench::Stub &stub)
{
    grpc::CompletionQueue queue;
    std::vector<ClientCall> calls(job.in_flight);
    uint64_t next_id = 0;
    void *tag = nullptr;
    bool ok = false;

    for (ClientCall &call : calls)
        call.send(stub, queue, next_id++, meter_now());
    while (queue.Next(&tag, &ok)) {
        auto *call = static_cast<ClientCall *>(tag);
        int64_t now = meter_now();

        require(ok && call->status.ok(), "a call failed");
        check(call->reply, call->request.id());
        meter_latency(now - call->sent_at);
        meter_count(1, now);
        call->send(stub, queue, next_id++, now);
    }
}

void call_download(Bench::Stub &stub)
{
    const uint64_t between_clock_readings = 64;
    grpc::ClientContext context;
    Count count;
    Order order;

    count.set_n(UINT64_MAX);
    count.set_payload_bytes(job.payload_bytes);
    auto reader = stub.Download(&context, count);
    for (uint64_t id = 0; reader->Read(&order);) {
        check(order, id++);
        if (id % between_clock_readings == 0)
            meter_count(between_clock_readings, meter_now());
    }
    require(false, "the stream ended early");
}

void call()
{
    auto credentials = job.authority != nullptr
                           ? grpc::SslCredentials({read_file(job.authority), "", ""})
                           : grpc::InsecureChannelCredentials();

    auto stub = Bench::NewStub(open_channel(job.url, credentials, is_bulk()));
    meter_start(&job);
    if (job.in_flight > 0)
        call_echo(*stub);
    else
        call_download(*stub);
}

} // namespace

int main(int argc, char **argv)
{
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    job = workload_parse(argc, argv);
    if (job.serving)
        serve();
    else
        call();
}
