//! The language model. It loads and decodes on other threads, so nothing else ever waits for it.

use std::sync::Arc;

use medrule_document::Settings;
use medrule_generate::{Cancellation, Completer, Device, Error, Options};
use serde::{Deserialize, Serialize};
use tokio::sync::SetOnce;
use tokio::task::spawn_blocking;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::MessageType;
use tower_lsp_server::ls_types::notification::Notification;

use crate::session::Shared;

/// In place of a panic's own message, which may quote the note.
const PANICKED: &str = "medrule failed while it ran the model, which is a bug in medrule";

#[derive(Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Choice {
    ghost_text: bool,
    model: Option<String>,
    device: Option<String>,
}

impl Default for Choice {
    fn default() -> Self {
        Self { ghost_text: true, model: None, device: None }
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Off,
    Loading,
    Ready,
    Missing,
    Failed,
}

#[derive(Deserialize, Serialize)]
struct Status {
    state: State,
    message: String,
}

impl Notification for Status {
    type Params = Self;
    const METHOD: &str = "medrule/status";
}

/// A place to continue a text from.
pub struct Query {
    pub settings: Arc<Settings>,
    pub text: String,
    pub cursor: usize,
    pub cancellation: Cancellation,
}

/// The protocol cancels a request by dropping its future.
struct CancelOnDrop(Cancellation);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

#[derive(Default)]
pub struct Model(SetOnce<Option<Arc<Completer>>>);

impl Model {
    /// Verified continuations, best first. None without a model, or once the query is cancelled.
    pub async fn complete(&self, query: Query) -> Result<Vec<String>, String> {
        let Query { settings, text, cursor, cancellation } = query;
        let _guard = CancelOnDrop(cancellation.clone());
        let Some(completer) = self.0.wait().await.clone().filter(|_| !cancellation.is_cancelled()) else {
            return Ok(Vec::new());
        };
        let decode = move || completer.complete(&settings, &text, cursor, &Options::default(), &cancellation);
        let response = spawn_blocking(decode).await.map_err(|_| PANICKED)?;
        Ok(response.map_err(|error| error.to_string())?.completions.into_iter().map(|found| found.text).collect())
    }
}

/// Loads and warms up the model, and tells the client how that went.
pub async fn start(client: Client, shared: Arc<Shared>) {
    let (choice, settings, shows_status) = {
        let mut session = shared.session();
        (session.model.clone(), session.workspace.defaults(), session.abilities.options.shows_status)
    };
    let report = async |state, message: String| {
        if state == State::Failed {
            client.show_message(MessageType::WARNING, format!("medrule is linting without a model: {message}")).await;
        }
        client.log_message(MessageType::INFO, &message).await;
        if shows_status {
            client.send_notification::<Status>(Status { state, message }).await;
        }
    };
    let loaded = if choice.ghost_text {
        let loading = spawn_blocking(move || load(&choice, &settings));
        report(State::Loading, "Loading the model".to_owned()).await;
        loading.await.unwrap_or_else(|_| Err((State::Failed, PANICKED.to_owned())))
    } else {
        Err((State::Off, "The model is turned off".to_owned()))
    };
    // This is the only writer, so the cell is still empty.
    let _ = shared.model.0.set(loaded.clone().ok());
    let (state, message) = loaded.map_or_else(|failure| failure, |completer| (State::Ready, completer.describe()));
    report(state, message).await;
}

fn load(choice: &Choice, settings: &Settings) -> Result<Arc<Completer>, (State, String)> {
    let unknown = |name: &str| (State::Failed, format!("no device is called `{name}`; choose auto, cpu or cuda"));
    let device = choice.device.as_deref().map_or(Ok(Device::Auto), |name| name.parse().map_err(|_| unknown(name)))?;
    Completer::load(choice.model.as_deref(), device, &settings.graph).map(Arc::new).map_err(|error| {
        let is_missing = matches!(error, Error::ModelMissing { .. } | Error::RuntimeMissing);
        (if is_missing { State::Missing } else { State::Failed }, error.to_string())
    })
}
