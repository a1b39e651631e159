// Only an HTTP response can set or clear an HttpOnly cookie, and a page talks to the server over a
// WebSocket. So this asks for the cookie once the team has signed in, and ends it once it has left.
// The address is relative, so that it holds under a base path too.
export default function ({ data: { secret } }) {
  const request = secret ? { method: "POST", headers: { Authorization: `Bearer ${secret}` } } : { method: "DELETE" };
  fetch("api/sign-in", { ...request, keepalive: true }).catch(() => {}); // the open page works without it
}
