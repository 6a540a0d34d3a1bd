//! A blocking line to one program on D-Bus.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;
use zbus::connection::Builder;
use zbus::export::futures_core::Stream;
use zbus::message::Type;
use zbus::{Connection, DynamicType, Message, MessageStream, OwnedVariant, block_on};

use super::super::Bell;

const BUS: &str = "org.freedesktop.DBus";
const CALL_LIMIT: Duration = Duration::from_secs(10);

/// An object's path and one of its interfaces.
pub type Interface<'a> = (&'a str, &'a str);

/// The program that owned a name when we connected. Calls start no other, and nobody else's messages arrive.
pub struct Service {
    name: &'static str,
    owner: String,
    connection: Connection,
    inbox: Receiver<Message>,
    _listener: Box<dyn Send>,
}

impl Service {
    /// From now on `bell` rings whenever `messages` has something to say.
    pub fn connect(bus: Builder, name: &'static str, bell: &Bell) -> Result<Self> {
        let connection = block_on(bus.method_timeout(CALL_LIMIT).build())?;
        let changes_of_owner = format!("sender='{BUS}',member='NameOwnerChanged',arg0='{name}'");
        ask_bus::<()>(&connection, "AddMatch", &changes_of_owner)?;
        let stream = MessageStream::from(&connection);
        let owner: String = ask_bus(&connection, "GetNameOwner", name)?;
        let (arrivals, inbox) = mpsc::channel();
        let bell = bell.clone();
        let its_owner = owner.clone();
        let listener = connection.spawn("listener", async move {
            listen(stream, &its_owner, |message| {
                let _ = arrivals.send(message);
                bell.ring();
            })
            .await;
            drop(arrivals);
            bell.ring();
        });
        Ok(Self { name, owner, connection, inbox, _listener: Box::new(listener) })
    }

    /// Where the service can call us.
    pub fn our_address(&self) -> String {
        self.connection.unique_name().map(ToString::to_string).unwrap_or_default()
    }

    pub fn subscribe(&self, signal: &str) -> Result<()> {
        let rule = format!("type='signal',sender='{}',member='{signal}'", self.owner);
        ask_bus(&self.connection, "AddMatch", &rule)
    }

    pub fn call<R>(
        &self,
        (path, interface): Interface,
        method: &str,
        body: &(impl Serialize + DynamicType),
    ) -> Result<R>
    where
        R: DeserializeOwned + zbus::Type,
    {
        block_on(self.connection.call_method(Some(self.owner.as_str()), path, Some(interface), method, body))
            .and_then(|reply| reply.body().deserialize())
            .with_context(|| format!("{} did not answer {method}", self.name))
    }

    pub fn property<T>(&self, (path, interface): Interface, name: &str) -> Result<T>
    where
        T: TryFrom<OwnedVariant, Error = zbus::Error>,
    {
        let value: OwnedVariant =
            self.call((path, "org.freedesktop.DBus.Properties"), "Get", &(interface, name))?;
        Ok(value.try_into()?)
    }

    /// The signals and calls since the last time. Fails once the service, or the bus, has gone.
    pub fn messages(&self) -> Result<Vec<Message>> {
        let mut messages = Vec::new();
        loop {
            match self.inbox.try_recv() {
                Ok(message) => messages.push(message),
                Err(TryRecvError::Empty) => return Ok(messages),
                Err(TryRecvError::Disconnected) => bail!("{} has stopped", self.name),
            }
        }
    }
}

fn ask_bus<R: DeserializeOwned + zbus::Type>(
    connection: &Connection,
    method: &str,
    argument: &str,
) -> Result<R> {
    let reply =
        block_on(connection.call_method(Some(BUS), "/org/freedesktop/DBus", Some(BUS), method, &argument))?;
    Ok(reply.body().deserialize()?)
}

/// Delivers what `owner` sends, and acknowledges its calls, until it loses its name.
async fn listen(mut stream: MessageStream, owner: &str, deliver: impl Fn(Message)) {
    while let Some(Ok(message)) = poll_fn(|context| Pin::new(&mut stream).poll_next(context)).await {
        let header = message.header();
        let is_from = |name: &str| header.sender().is_some_and(|sender| sender.as_str() == name);
        match message.message_type() {
            Type::Signal if is_from(BUS) && is_named(&message, "NameOwnerChanged") => return,
            Type::Signal if is_from(owner) => deliver(message.clone()),
            Type::MethodCall if is_from(owner) => {
                let _ = Connection::from(&stream).reply(&header, &()).await;
                deliver(message.clone());
            }
            _ => {}
        }
    }
}

pub fn is_named(message: &Message, name: &str) -> bool {
    message.header().member().is_some_and(|member| member.as_str() == name)
}
