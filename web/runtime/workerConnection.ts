import { loadAsset } from "./assets";
import { type FromWorker, type Reply, START_UP_ASSETS, type Task, type ToWorker } from "./messages";
import {
  checkBrowser,
  createCrashError,
  createTimeoutError,
  createWorkerForbiddenError,
  RuntimeFailure,
} from "./runtimeErrors";
import { TimeoutTimer } from "./timeoutTimer";

// A worker that was killed sends no event, so silence is the only sign. An idle one confirms a
// task at once. The other limit is generous: Edge's enhanced security slows WebAssembly manyfold.
const ACKNOWLEDGE_TIMEOUT_SECONDS = 15;
const STEP_TIMEOUT_SECONDS = 120;

// The worker starts from this line, and is then sent its real script: a long address starts slowly.
const LOADER =
  "onmessage = ({ data, ports }) => import(URL.createObjectURL(data))" +
  ".then((script) => script.serveTasks(ports[0]), () => postMessage('forbidden'))";

// Unlike a file's address, these put the worker under the page's content policy. A page opened from
// a file may start a module worker only from a data: address.
const LOADER_URL = location.protocol.startsWith("http")
  ? URL.createObjectURL(new Blob([LOADER], { type: "text/javascript" }))
  : `data:text/javascript,${encodeURIComponent(LOADER)}`;

interface Listener {
  onStage(stage: string): void;
  onReady(): void;
  onFailure(failure: RuntimeFailure): void;
}

/** One life of Python in a worker: it starts, does one task at a time, and may fail for good. */
export class WorkerConnection {
  /** WebAssembly memory never shrinks, so this is also the peak. */
  heapBytes = 0;
  private worker: Worker | undefined;
  /** A port holds its messages until the worker's script listens. */
  private readonly channel = new MessageChannel();
  private stopped = false;
  private onReply: (reply: Reply) => void;
  private readonly timeoutTimer = new TimeoutTimer((seconds) =>
    this.fail(createTimeoutError(seconds)),
  );

  constructor(private readonly listener: Listener) {
    this.onReply = listener.onReady;
    this.start().catch((error) => this.fail(error));
  }

  /** Never settles if Python fails or is stopped first. Throws if the task cannot be sent. */
  performTask(task: Task): Promise<Reply> {
    if (!this.stopped) {
      this.send(task);
      this.timeoutTimer.restartTimer(ACKNOWLEDGE_TIMEOUT_SECONDS);
    }
    return new Promise((resolve) => {
      this.onReply = resolve;
    });
  }

  stop(): void {
    this.stopped = true;
    this.timeoutTimer.stopTimer();
    this.channel.port1.close();
    this.worker?.terminate();
  }

  private async start(): Promise<void> {
    checkBrowser();
    this.spawnWorker();
    const script = new Blob([await loadAsset("worker")], { type: "text/javascript" });
    this.worker?.postMessage(script, [this.channel.port2]);
    // One by one, so that the worker can use each while the next is loading.
    for (const name of START_UP_ASSETS) {
      if (this.stopped) return;
      const content = await loadAsset(name);
      this.send({ kind: "asset", name, content }, [content]);
    }
    if (!this.stopped && !this.heapBytes) this.timeoutTimer.restartTimer(STEP_TIMEOUT_SECONDS);
  }

  private spawnWorker(): void {
    try {
      this.worker = new Worker(LOADER_URL, { type: "module", name: "Python" });
    } catch {
      throw createWorkerForbiddenError();
    }
    this.channel.port1.onmessage = (event) => this.receiveMessage(event.data);
    this.channel.port1.onmessageerror = () =>
      this.fail(createCrashError("its answer could not be read"));
    this.worker.onmessage = () => this.fail(createWorkerForbiddenError());
    this.worker.onerror = (event) => {
      event.preventDefault();
      this.fail(event.message ? createCrashError(event.message) : createWorkerForbiddenError());
    };
  }

  private send(message: ToWorker, transfer: Transferable[] = []): void {
    this.channel.port1.postMessage(message, transfer);
  }

  private receiveMessage(message: FromWorker): void {
    if (this.stopped) return;
    switch (message.kind) {
      case "stage":
        this.listener.onStage(message.stage);
        break;
      case "working":
        this.timeoutTimer.restartTimer(STEP_TIMEOUT_SECONDS);
        break;
      case "reply":
        this.timeoutTimer.stopTimer();
        this.heapBytes = message.heapBytes;
        this.onReply(message.reply);
        break;
      case "crash":
        this.fail(createCrashError(message.detail));
    }
  }

  private fail(error: unknown): void {
    if (this.stopped) return;
    this.stop();
    this.listener.onFailure(
      error instanceof RuntimeFailure ? error : createCrashError(String(error)),
    );
  }
}
