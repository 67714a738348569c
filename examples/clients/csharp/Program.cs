// Registers a domain and plans, over HTTP: dotnet run [URL]. HTN_TOKEN may hold a token.
using System.Text;
using System.Text.Json;
using System.Text.Json.Nodes;

// A proxy that the environment names could read the token.
using var http = new HttpClient(new HttpClientHandler { UseProxy = false })
{
    BaseAddress = new Uri(args.FirstOrDefault() ?? "http://127.0.0.1:7422"),
    Timeout = TimeSpan.FromSeconds(10),
};
if (Environment.GetEnvironmentVariable("HTN_TOKEN") is { Length: > 0 } token)
    http.DefaultRequestHeaders.Authorization = new("Bearer", token.Trim());

try
{
    const string path = "guard.htn.yaml";
    string text = await File.ReadAllTextAsync(Path.Combine(AppContext.BaseDirectory, path));
    await Call("RegisterDomain", new { files = new[] { new { path, text } } });

    JsonNode reply = await Call("Plan", new
    {
        domain = "guard",
        plan = "behave",
        objects = new { Enemy = new[] { "orc", "troll" } },
        state = new { ammo = 0, hp = new { troll = 30 } },
    });
    string steps = string.Join(", ", reply["steps"]!.AsArray().Select(step => step!["text"]));
    Console.WriteLine($"plan: {(steps != "" ? steps : reply["outcome"])}");
    return 0;
}
catch (Exception error) when (error is HttpRequestException or TaskCanceledException)
{
    Console.Error.WriteLine(error.Message);
    return 1;
}

// Not PostAsJsonAsync, whose default naming would turn the type "Enemy" into "enemy".
async Task<JsonNode> Call(string name, object request)
{
    using var body = new StringContent(
        JsonSerializer.Serialize(request), Encoding.UTF8, "application/json");
    using HttpResponseMessage response = await http.PostAsync($"htn.v1.PlanService/{name}", body);
    JsonNode reply = JsonNode.Parse(await response.Content.ReadAsStringAsync())!;
    return response.IsSuccessStatusCode
        ? reply
        : throw new HttpRequestException($"{reply["code"]}: {reply["message"]}");
}
