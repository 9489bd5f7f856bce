// SPDX-License-Identifier: GPL-3.0-or-later
#include "files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <system_error>

namespace gr::subspace {

namespace {

[[noreturn]] void fail_on_file(const std::string& name, int code = errno)
{
    throw std::system_error(code, std::generic_category(), name);
}

//! Device and inode, so that links do not hide it. Zeros if there is no such file.
using file_identity = std::pair<dev_t, ino_t>;

file_identity identity_of(const std::string& path)
{
    struct stat status = {};
    return ::stat(path.c_str(), &status) == 0 ? file_identity(status.st_dev, status.st_ino)
                                              : file_identity();
}

std::mutex protection_mutex;
std::map<const input_protection*, std::set<file_identity>> protected_files;
std::map<const output_guard*, std::set<file_identity>> finished_files;

void require_not_among(const std::set<file_identity>& inputs, const std::string& path)
{
    const file_identity identity = identity_of(path);
    if (identity != file_identity() && inputs.count(identity))
        refuse(path, " is an input, and cannot also be an output");
}

void require_unprotected(const std::string& path)
{
    const std::lock_guard lock(protection_mutex);
    for (const auto& entry : protected_files)
        require_not_among(entry.second, path);
}

} // namespace

input_protection::input_protection(const std::vector<std::string>& paths)
{
    const std::lock_guard lock(protection_mutex);
    for (const std::string& path : paths)
        protected_files[this].insert(identity_of(path));
}

input_protection::~input_protection()
{
    const std::lock_guard lock(protection_mutex);
    for (auto& entry : finished_files)
        entry.second.insert(protected_files[this].begin(), protected_files[this].end());
    protected_files.erase(this);
}

output_guard::output_guard()
{
    const std::lock_guard lock(protection_mutex);
    finished_files[this] = {};
}

output_guard::~output_guard()
{
    const std::lock_guard lock(protection_mutex);
    finished_files.erase(this);
}

void output_guard::require_unread(const std::string& path) const
{
    // In this order, since a protection may end between the two.
    require_unprotected(path);
    const std::lock_guard lock(protection_mutex);
    require_not_among(finished_files[this], path);
}

scratch_file::scratch_file()
{
    const fs::path folder = fs::temp_directory_path();
    d_room = fs::space(folder).available / 10 * 9;
    std::string name = folder / "gr-subspace-XXXXXX";
    d_descriptor = ::mkostemp(name.data(), O_CLOEXEC);
    if (d_descriptor < 0)
        fail_on_file(folder);
    ::unlink(name.c_str());
}

scratch_file::~scratch_file() { ::close(d_descriptor); }

std::string scratch_file::path() const { return text("/proc/self/fd/", d_descriptor); }

void scratch_file::write(std::uint64_t offset, std::string_view bytes)
{
    if (offset + bytes.size() > d_room ||
        ::pwrite(d_descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset)) !=
            static_cast<ssize_t>(bytes.size()))
        refuse("there is no room to unpack it in ", fs::temp_directory_path().string(),
               ": unpack it yourself, or set TMPDIR");
}

input_file::input_file(const std::string& path)
    : d_path(path), d_descriptor(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC))
{
    if (d_descriptor < 0)
        fail_on_file(path);
    struct stat status = {};
    if (::fstat(d_descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        ::close(d_descriptor);
        fail_on_file(path + " is not a regular file", S_ISDIR(status.st_mode) ? EISDIR : ESPIPE);
    }
    d_size = status.st_size;
}

input_file::~input_file() { ::close(d_descriptor); }

void input_file::read(std::uint64_t offset, void* to, std::size_t bytes) const
{
    for (std::size_t done = 0; done < bytes;) {
        const ssize_t got = ::pread(d_descriptor, static_cast<char*>(to) + done, bytes - done,
                                    static_cast<off_t>(offset + done));
        if (got == 0)
            fail_on_file(d_path + " became shorter while it was read", EIO);
        if (got < 0 && errno != EINTR)
            fail_on_file(d_path);
        done += std::max<ssize_t>(got, 0);
    }
}

byte_range whole_file(const std::string& path) { return { path, 0, input_file(path).size() }; }

std::string read_document(const byte_range& range)
{
    if (range.size > max_document_bytes)
        refuse("has ", range.size, " bytes, but the limit is ", max_document_bytes >> 20, " MiB");
    std::string content(range.size, '\0');
    input_file(range.path).read(range.offset, content.data(), content.size());
    return content;
}

output_file::output_file(const std::string& path, bool overwrite)
    : d_name(path == "-" ? "standard output" : path)
{
    if (path != "-")
        require_writable(path, overwrite);
    d_descriptor = path == "-"
                       ? ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                       : ::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (d_descriptor < 0)
        fail_on_file(d_name);
}

output_file::~output_file() { ::close(d_descriptor); }

void output_file::write(std::string_view bytes)
{
    for (std::size_t done = 0; done < bytes.size();) {
        const ssize_t written = ::write(d_descriptor, bytes.data() + done, bytes.size() - done);
        if (written < 0 && errno != EINTR) {
            const int code = errno;
            const off_t start = ::lseek(d_descriptor, -static_cast<off_t>(done), SEEK_CUR);
            if (done > 0 && start >= 0 && ::ftruncate(d_descriptor, start) != 0)
                fail_on_file(d_name + " ends in half a record", code);
            fail_on_file(d_name, code);
        }
        done += std::max<ssize_t>(written, 0);
    }
}

void output_file::sync()
{
    if (::fsync(d_descriptor) != 0)
        fail_on_file(d_name);
}

void require_writable(const std::string& path, bool overwrite)
{
    if (path.empty())
        refuse("path is empty, but must name a file");
    require_unprotected(path);
    if (fs::is_directory(path))
        fail_on_file(path, EISDIR);
    if (!overwrite && fs::is_regular_file(path))
        fail_on_file(path + " is kept, since overwrite was not asked for", EEXIST);
    const fs::path target = fs::exists(path) ? fs::path(path) : fs::absolute(path).parent_path();
    if (::access(target.c_str(), W_OK) != 0)
        fail_on_file(path);
}

void write_atomically(const std::string& path, std::string_view content)
{
    // A rename would replace a device, a pipe or a link, so those are written through.
    if (path == "-" || (fs::exists(path) && !fs::is_regular_file(path)))
        return output_file(path, true).write(content);
    require_unprotected(path);
    const std::string target = fs::weakly_canonical(path);
    static std::atomic<unsigned> serial;
    const std::string partial = text(target, ".partial-", ::getpid(), "-", serial++);
    try {
        output_file file(partial, true);
        file.write(content);
        file.sync();
        fs::rename(partial, target);
    } catch (const std::system_error& error) {
        ::unlink(partial.c_str());
        fail_on_file(path, error.code().value());
    }
}

std::string printable(std::string_view content)
{
    std::string shown(content);
    std::replace_if(
        shown.begin(), shown.end(), [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
    return shown;
}

std::string quote(std::string_view content)
{
    constexpr std::size_t longest = 80;
    return '"' + printable(content.substr(0, longest)) +
           (content.size() > longest ? "...\"" : "\"");
}

} // namespace gr::subspace
