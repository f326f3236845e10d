//! Routes each type of request to the code that serves it.

use std::sync::Arc;

use holdout_authoring::AutoForecastRequest;
use holdout_dataset::{DatasetRequest, PreviewRequest};
use holdout_estimators::{Host, Pipeline, load_pretrained_model};
use holdout_evaluation::SignificanceRequest;
use holdout_protocol::explain::ExplainRequest;
use holdout_protocol::explore::ExploreRequest;
use holdout_protocol::{
    AnyRequest, BundleRequest, FinalizeRequest, PredictRequest, ReadRequest, Request, Task, TaskOutcome,
    WarmUpRequest, WorkbookRequest,
};
use holdout_spec::Diagnostic;

use crate::executor::TaskExecutor;
use crate::warm_up::warm_up_reader;
use crate::workbook::write_workbook;

/// A request that [`TaskExecutor::run`] can serve.
#[expect(async_fn_in_trait, reason = "a request stays on the thread that started it")]
pub trait Execute: Request {
    async fn execute(&self, executor: &TaskExecutor, host: &impl Host) -> Result<Self::Response, Diagnostic>;
}

impl TaskExecutor {
    pub async fn run<R: Execute>(&self, request: &R, host: &impl Host) -> Result<R::Response, Diagnostic> {
        request.execute(self, host).await
    }

    /// Runs a request of any type, and returns its response for [`Request::decode_response`].
    pub async fn run_any(&self, request: &AnyRequest, host: &impl Host) -> Result<Vec<u8>, Diagnostic> {
        match request {
            AnyRequest::Read(request) => self.run_and_encode(&**request, host).await,
            AnyRequest::WarmUp(request) => self.run_and_encode(&**request, host).await,
            AnyRequest::AutoForecast(request) => self.run_and_encode(&**request, host).await,
            AnyRequest::Explore(request) => self.run_and_encode(&**request, host).await,
            AnyRequest::Dataset(request) => self.run_and_encode(&**request, host).await,
            AnyRequest::Preview(request) => self.run_and_encode(&**request, host).await,
            AnyRequest::Task(request) => self.run_and_encode(&**request, host).await,
            AnyRequest::Significance(request) => self.run_and_encode(&**request, host).await,
            AnyRequest::Explain(request) => self.run_and_encode(&**request, host).await,
            AnyRequest::Finalize(request) => self.run_and_encode(&**request, host).await,
            AnyRequest::Predict(request) => self.run_and_encode(&**request, host).await,
            AnyRequest::Workbook(request) => self.run_and_encode(&**request, host).await,
            AnyRequest::Bundle(request) => self.run_and_encode(&**request, host).await,
        }
    }

    async fn run_and_encode<R: Execute>(&self, request: &R, host: &impl Host) -> Result<Vec<u8>, Diagnostic> {
        Ok(R::encode_response(&self.run(request, host).await?))
    }
}

impl Execute for ReadRequest {
    async fn execute(&self, executor: &TaskExecutor, host: &impl Host) -> Result<Self::Response, Diagnostic> {
        executor.read_file(&self.options, host)
    }
}

impl Execute for WarmUpRequest {
    async fn execute(&self, _: &TaskExecutor, _: &impl Host) -> Result<Self::Response, Diagnostic> {
        warm_up_reader();
        Ok(())
    }
}

impl Execute for AutoForecastRequest {
    async fn execute(&self, executor: &TaskExecutor, _: &impl Host) -> Result<Self::Response, Diagnostic> {
        executor.plan_auto_forecast(self)
    }
}

impl Execute for ExploreRequest {
    async fn execute(&self, executor: &TaskExecutor, _: &impl Host) -> Result<Self::Response, Diagnostic> {
        executor.explore(self)
    }
}

impl Execute for DatasetRequest {
    async fn execute(&self, executor: &TaskExecutor, _: &impl Host) -> Result<Self::Response, Diagnostic> {
        executor.get_metadata(self)
    }
}

impl Execute for PreviewRequest {
    async fn execute(&self, executor: &TaskExecutor, _: &impl Host) -> Result<Self::Response, Diagnostic> {
        executor.preview_recipe(self)
    }
}

impl Execute for Task {
    async fn execute(&self, executor: &TaskExecutor, host: &impl Host) -> Result<Self::Response, Diagnostic> {
        Ok(match self {
            Self::Fit(request) => TaskOutcome::Fit(Arc::new(executor.fit(request, host).await?)),
            Self::Propose(request) => TaskOutcome::Proposal(request.propose_candidate()),
        })
    }
}

impl Execute for SignificanceRequest {
    async fn execute(&self, _: &TaskExecutor, _: &impl Host) -> Result<Self::Response, Diagnostic> {
        Ok(self.run_tests())
    }
}

impl Execute for ExplainRequest {
    async fn execute(&self, executor: &TaskExecutor, host: &impl Host) -> Result<Self::Response, Diagnostic> {
        if self.model.members.iter().any(|member| member.workflow.model.is_pretrained()) {
            load_pretrained_model(host).await.map_err(Diagnostic::from_message)?;
        }
        executor.explain(self, &|fraction| host.report_progress(fraction))
    }
}

impl Execute for FinalizeRequest {
    async fn execute(&self, executor: &TaskExecutor, _: &impl Host) -> Result<Self::Response, Diagnostic> {
        executor.finalize_model(self)
    }
}

impl Execute for PredictRequest {
    async fn execute(&self, _: &TaskExecutor, host: &impl Host) -> Result<Self::Response, Diagnostic> {
        let pipeline = Pipeline::from_bytes(&self.pipeline)?;
        if pipeline.is_pretrained() {
            load_pretrained_model(host).await.map_err(Diagnostic::from_message)?;
        }
        pipeline.predict(&self.rows, &|fraction| host.report_progress(fraction))
    }
}

impl Execute for WorkbookRequest {
    async fn execute(&self, _: &TaskExecutor, _: &impl Host) -> Result<Self::Response, Diagnostic> {
        write_workbook(&self.0)
            .map(Into::into)
            .map_err(|error| Diagnostic::from_message(format!("The workbook could not be written: {error}")))
    }
}

impl Execute for BundleRequest {
    async fn execute(&self, executor: &TaskExecutor, _: &impl Host) -> Result<Self::Response, Diagnostic> {
        executor.build_bundle(self).map(Into::into)
    }
}
