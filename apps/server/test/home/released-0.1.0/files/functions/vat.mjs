export default ({ net }) => ({ gross: net * 1.2 });
