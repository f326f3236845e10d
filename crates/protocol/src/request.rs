//! Pairs each request with the type of its response.

use holdout_authoring::{AutoForecastPlan, AutoForecastRequest};
use holdout_codec::{DecodeError, decode, encode};
use holdout_dataset::{DatasetMetadata, DatasetRequest, PreviewRequest, RecipeStepPreview};
use holdout_evaluation::SignificanceRequest;
use holdout_spec::{Runtime, SignificanceTests, Workflow};
use holdout_table::ParsedTable;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::ensemble::EnsembleSpec;
use crate::explain::{ExplainRequest, Explanation, Predicted};
use crate::explore::{ExploreRequest, ExploreResult};
use crate::files::{BundleRequest, ReadRequest, WarmUpRequest, WorkbookRequest};
use crate::final_model::{FinalModel, FinalizeRequest, PredictRequest};
use crate::task::{Task, TaskOutcome};

/// A plain value that describes a computation. Every slow computation is one, so that the page's main thread
/// never runs it. A request that cannot be served fails with a [`holdout_spec::Diagnostic`].
///
/// A request is sent as an [`AnyRequest`]. Its response is sent without a tag, since the sender knows the type.
pub trait Request: Into<AnyRequest> {
    type Response;

    fn encode_response(response: &Self::Response) -> Vec<u8>;

    fn decode_response(bytes: &[u8]) -> Result<Self::Response, DecodeError>;
}

macro_rules! define_requests {
    ($($variant:ident($request:ty) -> $response:ty,)*) => {
        /// A request of any type.
        #[derive(Clone, Debug, Serialize, Deserialize)]
        pub enum AnyRequest {
            $($variant(Box<$request>),)*
        }

        $(
            impl From<$request> for AnyRequest {
                fn from(request: $request) -> Self {
                    Self::$variant(Box::new(request))
                }
            }

            // Not inlined, so that the serialisation code is compiled in this crate, which is optimised for size.
            impl Request for $request {
                type Response = $response;

                #[inline(never)]
                fn encode_response(response: &$response) -> Vec<u8> {
                    encode(response)
                }

                #[inline(never)]
                fn decode_response(bytes: &[u8]) -> Result<$response, DecodeError> {
                    decode(bytes)
                }
            }
        )*
    };
}

define_requests! {
    Read(ReadRequest) -> ParsedTable,
    WarmUp(WarmUpRequest) -> (),
    AutoForecast(AutoForecastRequest) -> AutoForecastPlan,
    Explore(ExploreRequest) -> ExploreResult,
    Dataset(DatasetRequest) -> DatasetMetadata,
    Preview(PreviewRequest) -> Vec<RecipeStepPreview>,
    Task(Task) -> TaskOutcome,
    Significance(SignificanceRequest) -> SignificanceTests,
    Explain(ExplainRequest) -> Explanation,
    Finalize(FinalizeRequest) -> FinalModel,
    Predict(PredictRequest) -> Predicted,
    Workbook(WorkbookRequest) -> ByteBuf,
    Bundle(BundleRequest) -> ByteBuf,
}

impl AnyRequest {
    /// Returns the runtime of the models that the request fits or predicts with.
    pub fn get_runtime(&self) -> Runtime {
        let get_ensemble_runtime =
            |model: &EnsembleSpec| Workflow::get_runtime(model.members.iter().map(|member| &member.workflow));
        match self {
            Self::Task(task) => task.get_runtime(),
            Self::Explain(request) => get_ensemble_runtime(&request.model),
            Self::Finalize(request) => get_ensemble_runtime(&request.model),
            Self::Predict(request) => request.runtime,
            Self::Read(_)
            | Self::WarmUp(_)
            | Self::AutoForecast(_)
            | Self::Explore(_)
            | Self::Dataset(_)
            | Self::Preview(_)
            | Self::Significance(_)
            | Self::Workbook(_)
            | Self::Bundle(_) => Runtime::Core,
        }
    }
}
