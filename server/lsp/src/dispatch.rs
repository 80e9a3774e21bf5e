//! Starts each message's handler as it arrives. A panic costs that message, and the server goes on.

use std::panic::AssertUnwindSafe;
use std::task::{Context, Poll};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, ready};
use tower_lsp_server::jsonrpc::{Error, Request, Response};
use tower_service::Service;

pub struct Dispatch<S>(pub S);

impl<S> Service<Request> for Dispatch<S>
where
    S: Service<Request, Response = Option<Response>, Error: Send + 'static, Future: Send + 'static>,
{
    type Response = Option<Response>;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<Self::Response, Self::Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        self.0.poll_ready(context)
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let id = request.id().cloned();
        let message = format!("medrule failed on {}; its log has the cause", request.method()).into();
        let failure = || Ok(id.map(|id| Response::from_error(id, Error { message, ..Error::internal_error() })));
        let mut handling = AssertUnwindSafe(self.0.call(request))
            .catch_unwind()
            .map(|done| done.unwrap_or_else(|_| failure()))
            .boxed();
        // Started here and not from the transport's queue, which an `exit` right behind a `shutdown` would cancel.
        (&mut handling).now_or_never().map_or(handling, |done| ready(done).boxed())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use serde_json::json;
    use tower_lsp_server::LspService;
    use tower_lsp_server::jsonrpc::{ErrorCode, Result};

    use super::*;
    use crate::server::Backend;
    use crate::session::Shared;

    #[test]
    fn a_panic_that_holds_the_session_costs_one_request() {
        let shared = Arc::new(Shared::default());
        let held = shared.clone();
        let fail = move |_: &Backend| {
            let held = held.clone();
            async move {
                let session = held.session();
                assert!(session.is_shut_down, "a panic on purpose");
                Result::Ok(())
            }
        };
        let (service, _socket) =
            LspService::build(|client| Backend::new(client, shared)).custom_method("fail", fail).finish();
        let mut service = Dispatch(service);
        let mut ask = |request: Request| service.call(request).now_or_never().unwrap().unwrap().unwrap();

        assert!(ask(Request::build("initialize").id(1).params(json!({"capabilities": {}})).finish()).is_ok());
        assert_eq!(ask(Request::build("fail").id(2).finish()).error().unwrap().code, ErrorCode::InternalError);
        assert!(ask(Request::build("shutdown").id(3).finish()).is_ok());
    }
}
