"""Schemathesis sends generated requests, valid and not, and holds the answers against the spec."""

import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


def test_answers_keep_to_the_spec(service, clip):
    spec, job = schemathesis.openapi.from_url(f"{service.url}/openapi.json"), service.score(clip)
    operations = [result.ok() for result in spec.get_all_operations()]
    operations = [each for each in operations if each.path != "/v1/events/stream"]  # It never ends.
    options = {
        "headers": {"Authorization": service.client.headers["Authorization"]},
        "checks": CHECKS,
        "timeout": 120,
    }

    @settings(max_examples=12, suppress_health_check=list(HealthCheck))
    @given(data=st.data())
    def check(operation, mode, data):
        case = data.draw(operation.as_strategy(generation_mode=mode))
        if "job_id" in case.path_parameters and operation.method != "delete":
            case.path_parameters["job_id"] = job["id"]  # A made-up id would never get past the 404.
        if isinstance(case.body, dict):
            case.body.pop("url", None)  # A worker would connect to a made-up camera.
        case.call_and_validate(**options)

    assert len(operations) > 25
    for operation in operations:
        check(operation, schemathesis.GenerationMode.POSITIVE)
        if operation.query or operation.body:
            check(operation, schemathesis.GenerationMode.NEGATIVE)
