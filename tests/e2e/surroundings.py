"""What a server may find around it: certificates, read-only files, and a proxy."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness import Api, free_port, run, wait_until


def write_certificate(folder, days=90, names="IP:127.0.0.1"):
    """Writes a self-signed certificate and its key as the manual does, and returns their paths."""
    folder.mkdir(exist_ok=True)
    certificate, key = folder / "tls-cert", folder / "tls-key"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc"
    subject = ["-subj", f"/CN={folder.name}", "-addext", f"subjectAltName={names}"]
    run("openssl", *request.split(), *subject, "-days", days, "-keyout", key, "-out", certificate)
    return certificate, key


def mounting(source, target):
    """A launcher whose process alone sees the file `source`, read-only, at `target`."""
    script = 'mount --bind -o ro "$1" "$2" && shift 2 && exec "$@"'
    words = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", source, target]
    if run(*words, "true", check=False).returncode != 0:
        pytest.skip("this needs root or unprivileged user namespaces")
    return words


@contextmanager
def nginx(folder, upstream, settings=""):
    """Yields the address of a real nginx that passes everything to `upstream`."""
    address = f"127.0.0.1:{free_port()}"
    buffers = (
        f"{kind}_temp_path {folder};"
        for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    config = Path(folder, "nginx.conf")
    config.write_text(f"""
        daemon off; master_process off; pid {folder}/nginx.pid; events {{}}
        http {{
          access_log off; {" ".join(buffers)}
          server {{ listen {address}; location / {{ proxy_pass http://{upstream}; {settings} }} }}
        }}""")
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    with subprocess.Popen([program, "-e", "stderr", "-c", config]) as process:
        try:
            wait_until(Api(address).is_ready, "nginx to pass a request on")
            yield address
        finally:
            process.kill()
