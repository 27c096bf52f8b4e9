"""An OIDC issuer for browsers: the code flow with PKCE, and refresh tokens that work once."""

import base64
import hashlib
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa


class Issuer:
    client = "chat-page"

    def __init__(self) -> None:
        self.key = rsa.generate_private_key(65537, 2048)
        self.codes: dict[str, dict[str, str]] = {}
        self.refresh_tokens: set[str] = set()
        self.visits: list[dict[str, str]] = []
        self.renewals = 0
        self.refuses = False
        self.is_down = False
        issuer = self

        class Routes(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                url = urlsplit(self.path)
                if issuer.is_down:
                    self.reply(503, {})
                elif url.path == "/authorize":
                    self.reply(302, {}, issuer.authorize(dict(parse_qsl(url.query))))
                else:
                    self.reply(200, issuer.keys() if url.path == "/keys" else issuer.discovery())

            def do_POST(self) -> None:
                form = self.rfile.read(int(self.headers["content-length"])).decode()
                if self.path == "/revoke":
                    issuer.refresh_tokens.discard(dict(parse_qsl(form))["token"])
                    return self.reply(200, {})
                tokens = issuer.grant(dict(parse_qsl(form)))
                self.reply(200 if tokens else 400, tokens or {"error": "invalid_grant"})

            def reply(self, status: int, body: object, location: str = "") -> None:
                self.send_response(status)
                self.send_header("access-control-allow-origin", "*")
                self.send_header("location", location)
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            def log_message(self, format: str, *args: object) -> None:
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Routes)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.name = f"http://127.0.0.1:{server.server_port}"

    def discovery(self) -> object:
        return {
            "issuer": self.name,
            "jwks_uri": f"{self.name}/keys",
            "authorization_endpoint": f"{self.name}/authorize",
            "token_endpoint": f"{self.name}/token",
            "revocation_endpoint": f"{self.name}/revoke",
            "scopes_supported": ["openid", "offline_access"],
        }

    def keys(self) -> object:
        public = jwt.algorithms.RSAAlgorithm.to_jwk(self.key.public_key(), as_dict=True)
        return {"keys": [public | {"kid": "only", "alg": "RS256", "use": "sig"}]}

    def token(self, seconds: int = 600) -> str:
        claims = {"iss": self.name, "sub": "one", "aud": self.client, "jti": secrets.token_hex()}
        expiry = {"exp": int(time.time()) + seconds}
        return jwt.encode(claims | expiry, self.key, "RS256", {"kid": "only"})

    def authorize(self, asked: dict[str, str]) -> str:
        code = secrets.token_hex()
        self.visits.append(asked)
        self.codes[code] = asked
        outcome = {"error": "access_denied"} if self.refuses else {"code": code}
        return f"{asked['redirect_uri']}?{urlencode(outcome | {'state': asked['state']})}"

    def grant(self, form: dict[str, str]) -> dict[str, str] | None:
        if form["grant_type"] == "refresh_token":
            is_good = form["refresh_token"] in self.refresh_tokens
            self.refresh_tokens.discard(form["refresh_token"])
            self.renewals += 1
        else:
            digest = hashlib.sha256(form["code_verifier"].encode()).digest()
            is_good = (
                self.codes.pop(form["code"], {}).items()
                >= {
                    "response_type": "code",
                    "client_id": self.client,
                    "redirect_uri": form["redirect_uri"],
                    "code_challenge_method": "S256",
                    "code_challenge": base64.urlsafe_b64encode(digest).decode().rstrip("="),
                }.items()
            )
        if not is_good or form["client_id"] != self.client:
            return None
        refresh = secrets.token_hex()
        self.refresh_tokens.add(refresh)
        return {"id_token": self.token(), "access_token": "opaque", "refresh_token": refresh}
