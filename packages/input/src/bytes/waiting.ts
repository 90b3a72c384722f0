/** Whether `next` is still unsettled after this long. A busy source leaves no timer behind to hold the process. */
export async function isSilent(next: Promise<unknown>, milliseconds: number): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined;
  const silence = new Promise<boolean>((resolve) => {
    timer = setTimeout(resolve, milliseconds, true);
  });
  try {
    return await Promise.race([next.then(() => false), silence]);
  } finally {
    clearTimeout(timer);
  }
}
