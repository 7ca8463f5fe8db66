"""A real S3 server on loopback: SeaweedFS."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.service.harness import Program, eventually, free_port

BUCKET = "footage"
ACCESS_KEY, SECRET_KEY = "test-access", "test-secret"


class S3Server(Program):
    def __init__(self, folder):
        folder = Path(folder) / "s3"
        folder.mkdir()
        credentials = [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}]
        identity = {"name": "test", "credentials": credentials, "actions": ["Admin", "Read", "Write", "List"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        services = ("master", "volume", "filer", "s3")
        self._ports = {f"{name}.port{kind}": free_port() for name in services for kind in ("", ".grpc")}
        options = {
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.telemetry": "false",
            "master.peers": "none",
            "master.volumeSizeLimitMB": 64,
            "volume.max": 20,
            "volume.minFreeSpace": "10MiB",
            "dir": folder,
            "s3": "true",
            "s3.config": folder / "s3.json",
            "s3.port.iceberg": 0,
            **self._ports,
        }
        endpoint = f"http://127.0.0.1:{self._ports['s3.port']}"
        self.settings = {
            "S3_URL": f"s3://{BUCKET}/bipoco",
            "S3_ENDPOINT": endpoint,
            "AWS_ACCESS_KEY_ID": ACCESS_KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
            "AWS_DEFAULT_REGION": "us-east-1",
        }
        self.client = boto3.client(
            "s3",
            "us-east-1",
            endpoint_url=endpoint,
            aws_access_key_id=ACCESS_KEY,
            aws_secret_access_key=SECRET_KEY,
            config=Config(retries={"max_attempts": 0}),
        )
        flags = [f"-{name}={value}" for name, value in options.items()]
        super().__init__([shutil.which("weed"), "-logtostderr", "server", *flags], folder.parent / "s3.log")

    def __enter__(self):
        try:
            eventually(self._takes_files)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self.kill()  # It takes ten seconds to stop gracefully.
        for port in self._ports.values():
            for leftover in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                leftover.unlink()

    def keys(self, prefix):
        listing = self.client.list_objects_v2(Bucket=BUCKET, Prefix=f"bipoco/{prefix}")
        return [stored["Key"] for stored in listing.get("Contents", [])]

    def _takes_files(self):
        assert self.process.poll() is None, self.log
        with suppress(BotoCoreError, ClientError):
            self.client.create_bucket(Bucket=BUCKET)
        with suppress(BotoCoreError, ClientError):
            return self.client.put_object(Bucket=BUCKET, Key="not-ours", Body=b"x")
