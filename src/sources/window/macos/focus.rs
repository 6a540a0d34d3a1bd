//! Which app has the focus on macOS, and what it is called. It makes no system call, so every system tests it.

use std::path::Path;

/// A window that is smaller than this either way, in points, is an indicator or a handle.
const SMALLEST_SIDE: f64 = 50.0;
/// How many apps are asked whether they have the focus. Each one that hangs costs a second.
const MOST_ASKED: usize = 5;

/// A window on the screen, as the window server lists it.
pub struct ListedWindow {
    pub pid: i32,
    /// Ordinary windows are on layer 0. Menus and the Dock are on others.
    pub layer: i32,
    pub alpha: f64,
    pub shorter_side: f64,
}

/// The apps that have an ordinary, visible window, front to back.
pub fn candidates(windows: impl IntoIterator<Item = ListedWindow>) -> Vec<i32> {
    let mut apps = Vec::new();
    for window in windows {
        let is_ordinary = window.layer == 0 && window.alpha > 0.0 && window.shorter_side >= SMALLEST_SIDE;
        if is_ordinary && !apps.contains(&window.pid) {
            apps.push(window.pid);
        }
    }
    apps
}

/// The app that has the focus. The front window's owner may be an overlay, so it is only the last resort.
///
/// Each app is asked before the system is: for Chromium and Electron apps, the system's `AXFocusedApplication`
/// fails or goes on naming the app before. It is right about an app that has no window.
pub fn focused(
    candidates: &[i32],
    says_it_is_frontmost: impl Fn(i32) -> bool,
    named_by_system: impl FnOnce() -> Option<i32>,
) -> Option<i32> {
    let claimant = candidates.iter().copied().take(MOST_ASKED).find(|&pid| says_it_is_frontmost(pid));
    claimant.or_else(named_by_system).or(candidates.first().copied())
}

/// The name of the outermost bundle around an executable, else the executable's own.
///
/// The window server's name for an app is translated, and an executable's can mislead: Tor Browser's is `firefox`.
pub fn app_name(executable: &Path) -> Option<&str> {
    // Chrome runs from a copy of itself whose name ends in `.app.bundle`.
    let bundle =
        executable.iter().find_map(|part| part.to_str()?.trim_end_matches(".bundle").strip_suffix(".app"));
    bundle.or_else(|| executable.file_name()?.to_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn menus_and_invisible_or_tiny_windows_are_passed_over() {
        let window = |pid| ListedWindow { pid, layer: 0, alpha: 1.0, shorter_side: 600.0 };
        let windows = [
            ListedWindow { layer: 25, ..window(1) },
            ListedWindow { alpha: 0.0, ..window(2) },
            ListedWindow { shorter_side: 20.0, ..window(3) },
            window(4),
            window(5),
            window(4),
        ];
        assert_eq!(candidates(windows), [4, 5]);
    }

    #[test]
    fn the_focus_beats_an_overlay_and_the_system_s_stale_answer() {
        let [overlay, editor, windowless] = [1, 2, 3];
        let apps = [overlay, editor];
        assert_eq!(focused(&apps, |pid| pid == editor, || Some(windowless)), Some(editor));
        assert_eq!(focused(&apps, |_| false, || Some(windowless)), Some(windowless));
        assert_eq!(focused(&apps, |_| false, || None), Some(overlay));
        assert_eq!(focused(&[], |_| false, || None), None);
    }

    #[test]
    fn an_app_is_named_by_its_outermost_bundle() {
        for (executable, name) in [
            ("/System/Applications/Utilities/Terminal.app/Contents/MacOS/Terminal", "Terminal"),
            ("/Applications/Tor Browser.app/Contents/MacOS/firefox", "Tor Browser"),
            ("/Applications/Kiro.app/Contents/Frameworks/Kiro Helper.app/Contents/MacOS/Electron", "Kiro"),
            ("/private/var/folders/x/Google Chrome.app.bundle/Contents/MacOS/Google Chrome", "Google Chrome"),
            ("/opt/homebrew/bin/neovide", "neovide"),
        ] {
            assert_eq!(app_name(Path::new(executable)), Some(name));
        }
    }
}
