"""Motion prototypes. Each is the output of a learning job, and has that job's id."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, FiniteFloat

from bipoco.errors import InputError
from bipoco_service.context import Caller, TheCaller, pick
from bipoco_service.downloads import answers_with, attachment, stored_file
from bipoco_service.intake.forms import upload_body_schema
from bipoco_service.intake.options import Aspect, Rotate
from bipoco_service.intake.submission import IdempotencyKey, Submission
from bipoco_service.intake.uploads import Name, accept_upload
from bipoco_service.routes.jobs import accepted
from bipoco_service.schemas import JobView, PrototypeView
from bipoco_service.upkeep.removal import erase_job
from bipoco_store.audit import Action
from bipoco_store.jobs.job import LearnJob, LearnOptions

router = APIRouter(prefix="/v1/prototypes", tags=["Motion prototypes"])

_NUMBER = r"-?[0-9]{1,12}(\.[0-9]{1,20})?"
_REGION = rf"^{_NUMBER}((,{_NUMBER}){{3}}|(,{_NUMBER}){{5}})$"


class PrototypeList(BaseModel):
    prototypes: list[PrototypeView]


@router.post("", status_code=202, openapi_extra=upload_body_schema(several=True))
async def learn_prototype(
    request: Request,
    response: Response,
    caller: TheCaller,
    name: Name = None,
    stretch: Annotated[
        list[str] | None,
        Query(
            max_length=200, description="START-END, or N@START-END for the Nth file. Only these are learned."
        ),
    ] = None,
    aspect: Aspect = None,
    rotate: Rotate = None,
    start_s: Annotated[
        FiniteFloat | None, Query(description="The prototype's start in the first file.")
    ] = None,
    end_s: Annotated[FiniteFloat | None, Query(description="Its end. By default it is one cycle.")] = None,
    region: Annotated[
        str | None, Query(pattern=_REGION, description="x0,y0,x1,y1 or x0,y0,z0,x1,y1,z1 in the first file.")
    ] = None,
    tolerance: Annotated[float | None, Query(ge=0, le=0.5, description="For size and tempo.")] = None,
    max_dropout_s: Annotated[
        FiniteFloat | None, Query(ge=0, description="How long a part may go unseen.")
    ] = None,
    idempotency_key: IdempotencyKey = None,
) -> JobView:
    """Upload a few normal examples, each as a form field `file`: video, trajectory CSV or Qualisys TSV."""
    if (start_s is None) != (end_s is None):
        raise InputError("Give both `start_s` and `end_s`, or neither.")
    options = LearnOptions(
        prototype_span_s=None if start_s is None or end_s is None else (start_s, end_s),
        region=[float(number) for number in region.split(",")] if region else None,
        tolerance=tolerance,
        max_dropout_s=max_dropout_s,
    )
    job = LearnJob(
        owner=caller.owner,
        name=name or "",
        learn_options=options,
        stretches=stretch or [],
        aspect=aspect,
        rotate=rotate or 0,
    )
    submission = Submission(caller, job, idempotency_key)
    submission.fix_options()
    return accepted(await accept_upload(request, submission), response)


@router.get("")
def list_prototypes(caller: TheCaller) -> PrototypeList:
    return PrototypeList(prototypes=[_view(job) for job in caller.gateway.jobs.prototypes(caller.owner)])


@router.get("/{prototype_id}")
def get_prototype(caller: TheCaller, prototype_id: str) -> PrototypeView:
    return _view(_find(caller, prototype_id))


@router.get("/{prototype_id}/file", **answers_with("application/json", ranges=True))
def download_prototype(request: Request, caller: TheCaller, prototype_id: str) -> Response:
    """For `bipoco prototype score --model`."""
    job = _find(caller, prototype_id)
    byte_range, headers = request.headers.get("range"), attachment(job.name, "prototype.json")
    return stored_file(caller.gateway.files, job.output_key, "application/json", byte_range, headers)


@router.delete("/{prototype_id}", status_code=204)
def delete_prototype(caller: TheCaller, prototype_id: str) -> None:
    """Erase the prototype, with its learning job and the examples."""
    job = _find(caller, prototype_id)
    erase_job(caller.gateway, job.id)
    caller.record(Action.PROTOTYPE_DELETED, job=job.id)


def _find(caller: Caller, prototype_id: str) -> LearnJob:
    return pick(caller.gateway.jobs.prototypes(caller.owner), prototype_id, "prototype")


def _view(job: LearnJob) -> PrototypeView:
    return PrototypeView.model_validate(job, from_attributes=True)
