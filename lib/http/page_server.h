// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <functional>
#include <future>
#include <memory>
#include <string>
#include <vector>

namespace httplib {
class Server;
}

namespace gr::subspace {

//! Answers GET for a few pages on threads of its own, and everything else with an error.
class page_server
{
public:
    struct page {
        std::string path_pattern;
        std::string content_type;
        //! May be called for a while after the server is destroyed, so it must own what it uses.
        std::function<std::string()> content;
    };

    //! Port 0 takes any that is free. Throws std::system_error.
    page_server(const std::string& host, int port, const std::vector<page>& pages);
    ~page_server();

    int port() const { return d_port; }

private:
    std::shared_ptr<httplib::Server> d_server;
    std::future<void> d_finished;
    int d_port;
};

} // namespace gr::subspace
