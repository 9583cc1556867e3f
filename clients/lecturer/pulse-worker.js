onmessage = ({ data: seconds }) => setTimeout(() => postMessage(null), seconds * 1000);
