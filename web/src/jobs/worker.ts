/** Holds a job, off the page's own thread. */

import { initSync, Job } from "../../generated/ferromars_web";
import { messageOf } from "../words";
import type { Call, Reply, Services } from "./messages";

let job: Job;

const services: Services = {
  start({ module, scene, question }) {
    initSync({ module });
    job = new Job(scene, question);
  },
  send(workers) {
    const length = job.send(workers);
    if (length === undefined) return undefined;
    const parcels = Array.from({ length }, (_, number) => job.parcel(number));
    return { briefing: job.briefing, parcels, time: job.time ?? Infinity };
  },
  play: (briefing, parcel) => job.play(briefing, parcel),
  receive(parcels) {
    parcels.forEach((parcel, number) => job.record(number, parcel));
    return job.receive();
  },
  answer: () => job.answer(),
};

function serve({ service, values }: Call): Reply {
  try {
    return { value: Reflect.apply(services[service], undefined, values) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

addEventListener("message", ({ data }: MessageEvent<Call>) => postMessage(serve(data)));
