import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Without this, botocore looks for credentials at a cloud metadata address.
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck))
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real corpora are not at ../shared/data")
    return folder
