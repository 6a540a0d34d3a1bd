//! Starting the daemon in the background, and stopping it. A process of ours that outlives its caller keeps nothing
//! that it inherited: a descriptor may hold a lock or a pipe, a folder a mount, and a terminal its window.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use crate::config::Config;
use crate::store::Store;
use crate::store::liveness::{DaemonStatus, daemon_status, request_stop};

const POLL: Duration = Duration::from_millis(10);
/// Watching a large root for the first time takes a while. After this long, the daemon counts as started anyway.
const START_LIMIT: Duration = Duration::from_secs(120);
const STOP_LIMIT: Duration = Duration::from_secs(20);

/// Starts the daemon unless it is running, and returns once it is watching. The settings file must exist.
pub fn start(config: &Config) -> Result<DaemonStatus> {
    let store = Store::new(config);
    let mut child = match daemon_status(&store) {
        Some(_) => None,
        None => Some(spawn(config)?),
    };
    let deadline = Instant::now() + START_LIMIT;
    loop {
        // Ours ends at once if another `start` was quicker, and then that one's daemon will do.
        if let Some(running) = &mut child
            && running.try_wait()?.is_some()
        {
            child = None;
        }
        match daemon_status(&store) {
            Some(status) => {
                // The stale status of a killed daemon stands until its successor has written its own.
                let is_current = child.as_ref().is_none_or(|child| child.id() == status.pid);
                if (is_current && status.started.is_some()) || Instant::now() > deadline {
                    return Ok(status);
                }
            }
            None if child.is_none() => {
                bail!("the daemon stopped at once; run `office-recorder daemon` to see why")
            }
            None => {}
        }
        std::thread::sleep(POLL);
    }
}

fn spawn(config: &Config) -> Result<Child> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg("daemon").arg("--config").arg(&config.file).arg("--data-dir").arg(&config.data_dir);
    // Left in the user's current folder, it would keep that from being deleted or unmounted.
    command.current_dir(config.data_dir.ancestors().last().unwrap_or(&config.data_dir));
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    detach(&mut command);
    command.spawn().context("cannot start the daemon")
}

/// This process's descriptors, but for the three standard ones.
#[cfg(unix)]
fn other_descriptors() -> impl Iterator<Item = std::os::fd::RawFd> {
    let folder = if cfg!(target_os = "linux") { "/proc/self/fd" } else { "/dev/fd" };
    let open = crate::fs::children(folder.as_ref()).into_iter();
    open.filter_map(|path| crate::paths::name(&path).parse().ok()).filter(|&descriptor| descriptor > 2)
}

/// Lets go of the current folder and all but the standard descriptors.
///
/// # Safety
/// No file may have been opened yet.
pub unsafe fn drop_inherited() {
    let _ = std::env::set_current_dir("/");
    #[cfg(unix)]
    for descriptor in other_descriptors() {
        // SAFETY: nothing of ours owns it.
        unsafe { libc::close(descriptor) };
    }
}

/// Lets go of the folder, the terminal and all but the standard descriptors. With `fork`, it lets go of standard
/// output and error too and goes on as a child, while the process that the caller waits for exits.
///
/// # Safety
/// No file may have been opened yet, and no thread started.
#[cfg_attr(windows, expect(unused_variables, reason = "Windows has no fork"))]
pub unsafe fn leave_caller(fork: bool) {
    // SAFETY: the caller has promised it.
    unsafe { drop_inherited() };
    #[cfg(unix)]
    // SAFETY: the only thread is the one that forks.
    unsafe {
        if fork && let Ok(null) = std::fs::File::options().write(true).open("/dev/null") {
            for standard in [libc::STDOUT_FILENO, libc::STDERR_FILENO] {
                libc::dup2(std::os::fd::AsRawFd::as_raw_fd(&null), standard);
            }
            // The terminal may close before the child has left its session.
            libc::signal(libc::SIGHUP, libc::SIG_IGN);
            if libc::fork() != 0 {
                libc::_exit(0);
            }
        }
        libc::setsid();
    }
}

#[cfg(unix)]
fn detach(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    for descriptor in other_descriptors() {
        // SAFETY: it only sets a flag, and fails harmlessly on a descriptor that is not open.
        unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
    }
    // SAFETY: `setsid` is one system call, which is allowed between fork and exec.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
}

#[cfg(windows)]
fn detach(command: &mut Command) {
    use std::os::windows::io::AsRawHandle;
    use std::os::windows::process::CommandExt;

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
    use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS};

    // The daemon would inherit our own pipes, and whoever reads them would wait for as long as it runs.
    for handle in [
        std::io::stdin().as_raw_handle(),
        std::io::stdout().as_raw_handle(),
        std::io::stderr().as_raw_handle(),
    ] {
        // SAFETY: it only clears a flag, and fails harmlessly on a handle that is not open.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    command.creation_flags(DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP);
}

/// Stops the daemon and waits for it. Returns whether one was running.
pub fn stop(store: &Store) -> Result<bool> {
    let deadline = Instant::now() + STOP_LIMIT;
    let mut was_running = false;
    while let Some(status) = daemon_status(store) {
        if Instant::now() > deadline {
            bail!("the daemon (process {}) has not stopped; is it suspended?", status.pid);
        }
        request_stop(store)?;
        was_running = true;
        std::thread::sleep(POLL);
    }
    Ok(was_running)
}
