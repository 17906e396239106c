import type { ReactNode } from "react";
import { fromNow } from "../../format";
import type { Tone } from "../../ui/badge";

interface ChartProps {
  title: string;
  headline: string;
  points: { at: string; value: number | null }[];
  format(value: number): string;
  tone?: Tone;
}

export function Chart({ title, headline, points, format, tone }: ChartProps): ReactNode {
  const peak = Math.max(0, ...points.map(({ value }) => value ?? 0));
  return (
    <figure className={`card chart ${tone ?? ""}`}>
      <figcaption className="muted">{title}</figcaption>
      <strong>{headline}</strong>
      <svg
        role="img"
        aria-label={`${title} over time, at most ${format(peak)}`}
        viewBox={`0 0 ${points.length} 100`}
        preserveAspectRatio="none"
      >
        {points.map(({ at, value }, place) => {
          const height = value ? Math.max(2, (value / peak) * 100) : 0;
          return (
            <rect key={at} x={place + 0.12} width={0.76} y={100 - height} height={height}>
              <title>{`${new Date(at).toLocaleString()}: ${format(value ?? 0)}`}</title>
            </rect>
          );
        })}
      </svg>
      <div className="heading">
        <span>{points[0] && fromNow(points[0].at)}</span>
        <span>{peak > 0 && `peak ${format(peak)}`}</span>
      </div>
    </figure>
  );
}
