declare module "*.md" {
  const text: string;
  export default text;
}

declare module "jstat" {
  const jStat: {
    studentt: { cdf(x: number, degreesOfFreedom: number): number };
    beta: { cdf(x: number, alpha: number, beta: number): number; inv(p: number, alpha: number, beta: number): number };
  };
  export default jStat;
}
