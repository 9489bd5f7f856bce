// SPDX-License-Identifier: GPL-3.0-or-later
#include "attempt.h"
#include "io/files.h"
#include "io/sample_format.h"
#include "io/unpack.h"

#include <gnuradio/io_signature.h>
#include <gnuradio/subspace/pipe_source.h>

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <cstring>

namespace gr::subspace {

namespace {

class pipe_source_impl final : public pipe_source, attempting
{
public:
    pipe_source_impl(const std::string& path, const sample_format& format, int channels)
        : gr::sync_block("pipe_source", io_signature::make(0, 0, 0),
                         io_signature::make(channels, channels, sizeof(sample))),
          d_name(path == "-" ? "standard input" : path), d_format(format), d_bytes(pipe_bytes),
          d_descriptor(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                   : ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC))
    {
        if (d_descriptor < 0)
            throw std::system_error(errno, std::generic_category(), d_name);
        ::fcntl(d_descriptor, F_SETPIPE_SZ, pipe_bytes); // fewer wake-ups, where it is allowed
    }

    ~pipe_source_impl() override { ::close(d_descriptor); }

    std::size_t bytes_left_over() const override { return d_held; }

    int work(int noutput_items, gr_vector_const_void_star& /*in*/,
             gr_vector_void_star& out) override
    {
        const std::size_t snapshot_bytes = out.size() * sample_bytes(d_format);
        bool open = true;
        // After a call that gives nothing the scheduler rests for 250 ms, and the pipe would fill.
        while (d_held < snapshot_bytes && !boost::this_thread::interruption_requested())
            if (!attempt(d_logger, [&] { open = fill(noutput_items * snapshot_bytes); }) || !open)
                return WORK_DONE;
        const std::size_t count = d_held / snapshot_bytes;
        unpack_samples(d_format, d_bytes.data(), static_cast<int>(out.size()), count,
                       reinterpret_cast<sample* const*>(out.data()));
        d_held -= count * snapshot_bytes;
        std::memmove(d_bytes.data(), d_bytes.data() + count * snapshot_bytes, d_held);
        return static_cast<int>(count);
    }

private:
    static constexpr int pipe_bytes = 1 << 20;

    //! False at the end. The wait is short, so that a stop is seen soon.
    bool fill(std::size_t most)
    {
        pollfd wanted = { d_descriptor, POLLIN, 0 };
        if (::poll(&wanted, 1, 50) <= 0)
            return true;
        const ssize_t got =
            ::read(d_descriptor, d_bytes.data() + d_held, std::min(most, d_bytes.size()) - d_held);
        if (got < 0 && errno != EINTR && errno != EAGAIN)
            throw std::system_error(errno, std::generic_category(), d_name);
        d_held += std::max<ssize_t>(got, 0);
        return got != 0;
    }

    const std::string d_name;
    const sample_format d_format;
    std::vector<char> d_bytes;
    std::atomic<std::size_t> d_held = 0;
    const int d_descriptor;
};

} // namespace

pipe_source::sptr pipe_source::make(const std::string& path, const std::string& format,
                                    int channels)
{
    require_range("channels", channels, 1, max_channels);
    const auto parsed = raw_format_named(format);
    if (!parsed || !parsed->complex)
        refuse("format is ", quote(format), ", but a pipe needs complex samples, such as cf32, ",
               "ci16, ci8 or cu8");
    return gnuradio::make_block_sptr<pipe_source_impl>(path, *parsed, channels);
}

} // namespace gr::subspace
