/** How many processes race in a test. Starting and warming up is most of each one's cost, and four fill two cores. */
export const RACERS = Number(process.env.RACERS ?? 4);
