// SPDX-License-Identifier: GPL-3.0-or-later
#include "page_server.h"

#include <httplib.h>

#include <system_error>

namespace gr::subspace {

page_server::page_server(const std::string& host, int port, const std::vector<page>& pages)
    : d_server(std::make_shared<httplib::Server>()), d_port(port)
{
    using namespace std::chrono_literals;
    // Each connection takes a thread for as long as it lasts, so there are many, and none lasts.
    constexpr std::size_t most_clients = 32;
    d_server->new_task_queue = [] { return new httplib::ThreadPool(most_clients); };
    d_server->set_keep_alive_max_count(1);
    d_server->set_keep_alive_timeout(2);
    d_server->set_read_timeout(2s);
    d_server->set_write_timeout(2s);
    d_server->set_pre_routing_handler(
        [](const httplib::Request& request, httplib::Response& response) {
            if (request.method == "GET" || request.method == "HEAD")
                return httplib::Server::HandlerResponse::Unhandled;
            response.status = 405; // before any body is read
            return httplib::Server::HandlerResponse::Handled;
        });
    // The library's own choice would let two programs share the port unnoticed.
    d_server->set_socket_options([](socket_t socket) {
        const int yes = 1;
        ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    for (const page& each : pages)
        d_server->Get(each.path_pattern,
                      [each](const httplib::Request&, httplib::Response& response) {
                          response.set_header("Cache-Control", "no-store");
                          response.set_header("X-Content-Type-Options", "nosniff");
                          response.set_content(each.content(), each.content_type);
                      });

    errno = EADDRNOTAVAIL;
    if (port == 0 ? (d_port = d_server->bind_to_any_port(host)) < 0
                  : !d_server->bind_to_port(host, port))
        throw std::system_error(errno, std::generic_category(),
                                "cannot listen on " + host + ":" + std::to_string(port));
    std::packaged_task<void()> listen([server = d_server] { server->listen_after_bind(); });
    d_finished = listen.get_future();
    std::thread(std::move(listen)).detach();
    while (!d_server->is_running() && d_finished.wait_for(1ms) != std::future_status::ready) {
    }
}

// A client that is slow is left to finish by itself.
page_server::~page_server()
{
    d_server->stop();
    d_finished.wait_for(std::chrono::milliseconds(300));
}

} // namespace gr::subspace
