// The settings that make gRPC fastest, for small messages or for bulk.
#pragma once

#include <absl/synchronization/mutex.h>
#include <grpcpp/grpcpp.h>

#include <string>
#include <utility>
#include <vector>

constexpr int MOST_MESSAGE_BYTES = 32 << 20;

inline std::vector<std::pair<const char *, int>> tuning(bool bulk)
{
    std::vector<std::pair<const char *, int>> settings = {
        {GRPC_ARG_MINIMAL_STACK, 1},
        {GRPC_ARG_ENABLE_RETRIES, 0},
        {GRPC_ARG_ENABLE_CHANNELZ, 0},
        {GRPC_ARG_ENABLE_HTTP_PROXY, 0},
        {GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1}, // a connection for each channel
    };
    if (bulk) {
        settings.insert(settings.end(), {{GRPC_ARG_MAX_RECEIVE_MESSAGE_LENGTH, MOST_MESSAGE_BYTES},
                                         {GRPC_ARG_HTTP2_WRITE_BUFFER_SIZE, 1024 * 1024},
                                         {GRPC_ARG_TCP_READ_CHUNK_SIZE, 256 * 1024},
                                         {GRPC_ARG_TCP_MIN_READ_CHUNK_SIZE, 256 * 1024},
                                         {GRPC_ARG_TCP_MAX_READ_CHUNK_SIZE, 512 * 1024}});
    }
    return settings;
}

inline std::string address_of(const std::string &url)
{
    std::string rest = url.substr(url.find("://") + 3);
    return url.rfind("ipc", 0) == 0 ? "unix:" + rest : rest;
}

inline void listen_on(grpc::ServerBuilder &builder, const char *url,
                      std::shared_ptr<grpc::ServerCredentials> credentials, bool bulk)
{
    for (auto [name, value] : tuning(bulk))
        builder.AddChannelArgument(name, value);
    builder.AddListeningPort(address_of(url), std::move(credentials));
}

inline std::shared_ptr<grpc::Channel>
open_channel(const char *url, const std::shared_ptr<grpc::ChannelCredentials> &credentials,
             bool bulk)
{
    grpc::ChannelArguments arguments;

    for (auto [name, value] : tuning(bulk))
        arguments.SetInt(name, value);
    return grpc::CreateCustomChannel(address_of(url), credentials, arguments);
}
