//! The Accessibility calls: the permission, the focus and a window's title.

use std::ptr::{NonNull, null};
use std::sync::Once;

use objc2_application_services::{
    AXError, AXIsProcessTrusted, AXIsProcessTrustedWithOptions, AXUIElement, kAXTrustedCheckOptionPrompt,
};
use objc2_core_foundation::{CFBoolean, CFDictionary, CFRetained, CFString, CFType, ConcreteType};

/// How many seconds an app that hangs may keep us waiting for an answer.
const ANSWER_LIMIT: f32 = 1.0;

/// Has macOS ask the user for the permission if it is missing, once in the daemon's life.
///
/// A daemon that a terminal started borrows the terminal's permission. One started at login needs its own, and
/// only asking puts it on the list in System Settings.
pub fn ask_for_permission() {
    static ASKED: Once = Once::new();
    ASKED.call_once(|| {
        // SAFETY: the key is the system's own constant, and its value is the boolean that the call expects.
        unsafe {
            let options = CFDictionary::from_slices(&[kAXTrustedCheckOptionPrompt], &[CFBoolean::new(true)]);
            AXIsProcessTrustedWithOptions(Some(options.as_opaque()));
        }
    });
}

pub fn is_permitted() -> bool {
    // SAFETY: the call takes nothing.
    unsafe { AXIsProcessTrusted() }
}

pub fn limit_waits() {
    // SAFETY: the calls take no memory of ours. On the system-wide element, the limit applies to all.
    unsafe { AXUIElement::new_system_wide().set_messaging_timeout(ANSWER_LIMIT) };
}

pub fn is_frontmost(pid: i32) -> bool {
    attribute::<CFBoolean>(&application(pid), "AXFrontmost").is_some_and(|frontmost| frontmost.as_bool())
}

pub fn focused_application() -> Option<i32> {
    // SAFETY: the call takes nothing.
    let system = unsafe { AXUIElement::new_system_wide() };
    let app = attribute::<AXUIElement>(&system, "AXFocusedApplication")?;
    let mut pid = 0;
    // SAFETY: `pid` outlives the call.
    let outcome = unsafe { app.pid(NonNull::from(&mut pid)) };
    (outcome == AXError::Success).then_some(pid)
}

pub fn title(pid: i32) -> Option<String> {
    let window = attribute::<AXUIElement>(&application(pid), "AXFocusedWindow")?;
    Some(attribute::<CFString>(&window, "AXTitle")?.to_string())
}

fn application(pid: i32) -> CFRetained<AXUIElement> {
    // SAFETY: any number will do; for one that is no app, reading an attribute fails.
    unsafe { AXUIElement::new_application(pid) }
}

fn attribute<T: ConcreteType>(element: &AXUIElement, name: &'static str) -> Option<CFRetained<T>> {
    let mut value = null();
    // SAFETY: `value` outlives the call.
    let outcome =
        unsafe { element.copy_attribute_value(&CFString::from_static_str(name), NonNull::from(&mut value)) };
    if outcome != AXError::Success {
        return None;
    }
    let value = NonNull::new(value.cast_mut())?;
    // SAFETY: a successful copy hands us one reference.
    unsafe { CFRetained::<CFType>::from_raw(value) }.downcast().ok()
}
