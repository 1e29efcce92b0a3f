// Runs in the page before JupyterLab. It times any widget the same way, from the websocket:
// a picture shows the last value that the kernel had started on when it sent that picture.
(() => {
  const probe = { paints: [], lastMove: 0, inputs: new Map(), inEffect: null };
  window.probe = probe;
  addEventListener("pointermove", (event) => { probe.lastMove = event.timeStamp; }, true);

  function parts(data) {
    const view = new DataView(data);
    const at = (i) => Number(view.getBigUint64(8 * (i + 1), true));
    const json = (i) => JSON.parse(new TextDecoder().decode(data.slice(at(i), at(i + 1))));
    return { header: json(1), parent: json(2), json, buffers: Number(view.getBigUint64(0, true)) - 6 };
  }

  let [waiting, pictured] = [false, null];
  function received({ data }) {
    if (!(data instanceof ArrayBuffer)) return;
    const { header, parent, buffers } = parts(data);
    probe.inEffect = probe.inputs.get(parent.msg_id) ?? probe.inEffect;
    if (header.msg_type !== "comm_msg" || buffers < 1 || probe.inEffect === null) return;
    // Noted now: by the time of the paint, the kernel may have started on a later value.
    pictured = probe.inEffect;
    if (waiting) return;
    waiting = true;
    // Queued behind the widget's own handling; the last timeout runs once the frame is painted.
    setTimeout(() => requestAnimationFrame(() => {
      const input = pictured;
      waiting = false;
      setTimeout(() => probe.paints.push([performance.now(), input]));
    }));
  }

  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (data) {
    if (data instanceof ArrayBuffer) {
      this.addEventListener("message", received);
      const { header, json } = parts(data);
      if (header.msg_type === "comm_msg" && JSON.stringify(json(4)).includes('"value"')) {
        probe.inputs.set(header.msg_id, probe.lastMove);
      }
    }
    return send.call(this, data);
  };
})();
